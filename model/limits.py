"""How much one request may ask for. Each is a setting: `max_depth` is `REMEMBER_MAX_DEPTH`."""

from pydantic import BaseModel, PositiveFloat, PositiveInt


class Limits(BaseModel):
    max_body_bytes: PositiveInt = 16 * 2**20
    max_upload_bytes: PositiveInt = 4 * 2**30
    max_body_values: PositiveInt = 250_000
    max_tokens: PositiveInt = 20_000
    max_depth: PositiveInt = 12
    max_aliases: PositiveInt = 30
    max_filter_nodes: PositiveInt = 1_000
    max_filter_depth: PositiveInt = 20
    max_results: PositiveInt = 10_000
    max_rows: PositiveInt = 50_000
    max_answer_bytes: PositiveInt = 256 * 2**20
    max_content_bytes: PositiveInt = 256 * 2**10
    max_object_bytes: PositiveInt = 2**20
    max_classes: PositiveInt = 1_000
    max_batch: PositiveInt = 1_000
    max_running: PositiveInt = 8
    max_open_requests: PositiveInt = 500
    max_user_bytes: PositiveInt = 256 * 2**20
    max_process_bytes: PositiveInt = 384 * 2**20
    max_cpu_seconds: PositiveFloat = 20
    max_query_embedding_seconds: PositiveFloat = 4
    max_model_calls: PositiveInt = 300
    max_operations: PositiveInt = 100
    max_subscriptions: PositiveInt = 32
    max_passages: PositiveInt = 5_000
    max_document_seconds: PositiveInt = 60
