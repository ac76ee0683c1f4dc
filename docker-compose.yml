# Remember on Weaviate. Memories are in the volume `weaviate`, and keys, grants and history in the volume `data`.
# The profile `firestore` adds Google's emulator, which keeps nothing: see docs/scaling.md.
name: remember

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  remember:
    <<: *confined
    build: .
    ports: ["127.0.0.1:8000:8000"]
    networks: [default, stores]
    volumes: ["data:/data", "models:/models"]
    environment:
      REMEMBER_WEAVIATE_URL: http://weaviate:8080
      REMEMBER_WEAVIATE_GRPC_URL: http://weaviate:50051
      # These two are passed on only if your shell has them.
      REMEMBER_FIRESTORE_PROJECT:
      FIRESTORE_EMULATOR_HOST:
      NO_GCE_CHECK: "true"
      # Docker hands its own proxy to every container, and memories must not go there.
      no_proxy: weaviate,firestore
    stop_grace_period: 30s
    depends_on:
      weaviate: { condition: service_healthy }
      firestore: { condition: service_healthy, required: false }

  weaviate:
    <<: *confined
    image: semitechnologies/weaviate:1.39.0
    command: [--host, 0.0.0.0, --port, "8080", --scheme, http]
    networks: [stores]
    volumes: ["weaviate:/var/lib/weaviate"]
    environment:
      API_BASED_MODULES_DISABLED: "true"
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "true"
      AUTOSCHEMA_ENABLED: "false"
      CLUSTER_ADVERTISE_ADDR: 127.0.0.1
      CLUSTER_BIND_ADDR: 127.0.0.1
      CLUSTER_HOSTNAME: node1
      CLUSTER_IN_LOCALHOST: "true"
      DEFAULT_VECTORIZER_MODULE: none
      DISABLE_TELEMETRY: "true"
      GO_PROFILING_DISABLE: "true"
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      RAFT_BOOTSTRAP_EXPECT: "1"
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 5s
      timeout: 5s
      start_period: 2m

  firestore:
    <<: *confined
    profiles: [firestore]
    # Google deletes each numbered version after a year.
    image: gcr.io/google.com/cloudsdktool/google-cloud-cli:emulators
    command: [gcloud, emulators, firestore, start, "--host-port=0.0.0.0:8080"]
    user: nobody
    init: true
    networks: [stores]
    environment:
      CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: "true"
      CLOUDSDK_CONFIG: /tmp/gcloud
      CLOUDSDK_CORE_CHECK_GCE_METADATA: "false"
      CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: "true"
      NO_GCE_CHECK: "true"
    healthcheck:
      test: [CMD, bash, -c, ": < /dev/tcp/127.0.0.1/8080"]
      interval: 5s
      timeout: 5s
      start_period: 2m

networks:
  # Neither store asks for a credential, so only Remember may reach them, and they can reach nothing.
  stores: { internal: true }

volumes:
  data:
  models:
  weaviate:
