FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/remember && /opt/remember/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim-bookworm
COPY --from=build /opt/remember /opt/remember
RUN useradd --uid 10001 --create-home remember && install -d -o remember -g remember -m 700 /data /models
ENV PATH=/opt/remember/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    REMEMBER_DATA_DIR=/data \
    HF_HOME=/models \
    XDG_CACHE_HOME=/models \
    HF_HUB_DISABLE_TELEMETRY=1 \
    ORT_DISABLE_TELEMETRY=1
USER 10001
VOLUME ["/data", "/models"]
EXPOSE 8000
# The first start downloads the embedding model. The check passes by any proxy that Docker gives the container.
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/v1/.well-known/ready', trust_env=False).raise_for_status()"]
ENTRYPOINT ["remember"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
