# docs/operations.md goes from this file to a first call. Values in ${...} come from .env; a blank one is unset.
name: citeproof

x-service: &service
  build: {context: ., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Time for an engine to answer, so that what is being paid for is stored.
  stop_grace_period: 200s

x-environment: &environment
  CITEPROOF_PROVIDER_ADDRESS: provider:50052
  CITEPROOF_CITATION_ADDRESS: citation:50053
  CITEPROOF_JUDGMENT_ADDRESS: judgment:50054
  CITEPROOF_PERSISTENCE_ADDRESS: persistence:50055
  CITEPROOF_MTLS_CA: /run/secrets/internal-ca.crt
  CITEPROOF_MTLS_CERT: /run/secrets/service.crt
  CITEPROOF_MTLS_KEY: /run/secrets/service.key
  CITEPROOF_LOG_FORMAT: json
  # Passed on only if they are set.
  CITEPROOF_LOG_EXCEPTION_MESSAGES:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_METRICS_EXPORTER:
  OTEL_TRACES_EXPORTER:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:
  OTEL_RESOURCE_ATTRIBUTES:

x-health: &health
  interval: 15s
  timeout: 10s
  start_period: 60s

services:
  gateway:
    <<: *service
    command: [serve, gateway, --http, "0.0.0.0:8051", --listen, "0.0.0.0:50051"]
    healthcheck: {<<: *health, test: [CMD, citeproof, health, gateway, --http, "127.0.0.1:8051"]}
    ports: ["${GATEWAY_PORT:-127.0.0.1:50051}:50051", "${HTTP_PORT:-127.0.0.1:8051}:8051"]
    environment:
      <<: *environment
      CITEPROOF_HTTP_HOSTS: ${CITEPROOF_HTTP_HOSTS:-}
      CITEPROOF_CORS_ORIGINS: ${CITEPROOF_CORS_ORIGINS:-}
      CITEPROOF_MAX_ANALYSES: ${CITEPROOF_MAX_ANALYSES:-}
      CITEPROOF_MAX_JUDGING: ${CITEPROOF_MAX_JUDGING:-}
      CITEPROOF_TLS_CERT: /run/secrets/public.crt
      CITEPROOF_TLS_KEY: /run/secrets/public.key
    secrets:
      - internal-ca.crt
      - {source: gateway.crt, target: service.crt}
      - {source: gateway.key, target: service.key}
      - public.crt
      - public.key
    volumes: ["queues:/data"]
    networks: [services, outside]
    depends_on:
      provider: {condition: service_healthy}
      citation: {condition: service_healthy}
      judgment: {condition: service_healthy}
      persistence: {condition: service_healthy}

  provider:
    <<: *service
    command: [serve, provider, --listen, "0.0.0.0:50052"]
    healthcheck: {<<: *health, test: [CMD, citeproof, health, provider]}
    environment:
      <<: *environment
      PERPLEXITY_API_KEY: ${PERPLEXITY_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      GOOGLE_AI_API_KEY: ${GOOGLE_AI_API_KEY:-}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      XAI_API_KEY: ${XAI_API_KEY:-}
      OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}
      UPSTAGE_API_KEY: ${UPSTAGE_API_KEY:-}
      CITEPROOF_LLM_MODEL: ${CITEPROOF_LLM_MODEL:-}
      CITEPROOF_LLM_BASE_URL: ${CITEPROOF_LLM_BASE_URL:-}
      CITEPROOF_LLM_API_KEY: ${CITEPROOF_LLM_API_KEY:-}
      TAVILY_API_KEY: ${TAVILY_API_KEY:-}
      OPENALEX_API_KEY: ${OPENALEX_API_KEY:-}
      CITEPROOF_EASY_MODEL: ${CITEPROOF_EASY_MODEL:-}
      CITEPROOF_EASY_BASE_URL: ${CITEPROOF_EASY_BASE_URL:-}
      CITEPROOF_EASY_API_KEY: ${CITEPROOF_EASY_API_KEY:-}
      CITEPROOF_HARD_MODEL: ${CITEPROOF_HARD_MODEL:-}
      CITEPROOF_HARD_BASE_URL: ${CITEPROOF_HARD_BASE_URL:-}
      CITEPROOF_HARD_API_KEY: ${CITEPROOF_HARD_API_KEY:-}
      CITEPROOF_RESEARCH_SOURCES: ${CITEPROOF_RESEARCH_SOURCES:-}
      CITEPROOF_TAVILY_BASE_URL: ${CITEPROOF_TAVILY_BASE_URL:-}
      CITEPROOF_ARXIV_BASE_URL: ${CITEPROOF_ARXIV_BASE_URL:-}
      CITEPROOF_OPENALEX_BASE_URL: ${CITEPROOF_OPENALEX_BASE_URL:-}
      SERPAPI_API_KEY: ${SERPAPI_API_KEY:-}
      CITEPROOF_SERPAPI_BASE_URL: ${CITEPROOF_SERPAPI_BASE_URL:-}
      CITEPROOF_WEBHOOK_ALLOW: ${CITEPROOF_WEBHOOK_ALLOW:-}
      CITEPROOF_PERPLEXITY_REQUESTS_PER_MINUTE: ${CITEPROOF_PERPLEXITY_REQUESTS_PER_MINUTE:-}
      CITEPROOF_CHATGPT_REQUESTS_PER_MINUTE: ${CITEPROOF_CHATGPT_REQUESTS_PER_MINUTE:-}
      CITEPROOF_GEMINI_REQUESTS_PER_MINUTE: ${CITEPROOF_GEMINI_REQUESTS_PER_MINUTE:-}
      CITEPROOF_CLAUDE_REQUESTS_PER_MINUTE: ${CITEPROOF_CLAUDE_REQUESTS_PER_MINUTE:-}
      CITEPROOF_GROK_REQUESTS_PER_MINUTE: ${CITEPROOF_GROK_REQUESTS_PER_MINUTE:-}
      CITEPROOF_OPENROUTER_REQUESTS_PER_MINUTE: ${CITEPROOF_OPENROUTER_REQUESTS_PER_MINUTE:-}
      CITEPROOF_GOOGLE_AI_OVERVIEW_REQUESTS_PER_MINUTE: ${CITEPROOF_GOOGLE_AI_OVERVIEW_REQUESTS_PER_MINUTE:-}
      CITEPROOF_GOOGLE_AI_MODE_REQUESTS_PER_MINUTE: ${CITEPROOF_GOOGLE_AI_MODE_REQUESTS_PER_MINUTE:-}
      CITEPROOF_LOCALE: ${CITEPROOF_LOCALE:-}
      CITEPROOF_FETCH: ${CITEPROOF_FETCH:-}
      CITEPROOF_GEMINI_OPEN_LINKS: ${CITEPROOF_GEMINI_OPEN_LINKS:-}
      CITEPROOF_ENGINE_CONCURRENCY: ${CITEPROOF_ENGINE_CONCURRENCY:-}
      CITEPROOF_ENGINE_TIMEOUT_S: ${CITEPROOF_ENGINE_TIMEOUT_S:-}
      CITEPROOF_PERPLEXITY_MODEL: ${CITEPROOF_PERPLEXITY_MODEL:-}
      CITEPROOF_CHATGPT_MODEL: ${CITEPROOF_CHATGPT_MODEL:-}
      CITEPROOF_GEMINI_MODEL: ${CITEPROOF_GEMINI_MODEL:-}
      CITEPROOF_CLAUDE_MODEL: ${CITEPROOF_CLAUDE_MODEL:-}
      CITEPROOF_GROK_MODEL: ${CITEPROOF_GROK_MODEL:-}
      CITEPROOF_OPENROUTER_MODEL: ${CITEPROOF_OPENROUTER_MODEL:-}
      CITEPROOF_PERPLEXITY_BASE_URL: ${CITEPROOF_PERPLEXITY_BASE_URL:-}
      CITEPROOF_CHATGPT_BASE_URL: ${CITEPROOF_CHATGPT_BASE_URL:-}
      CITEPROOF_GEMINI_BASE_URL: ${CITEPROOF_GEMINI_BASE_URL:-}
      CITEPROOF_CLAUDE_BASE_URL: ${CITEPROOF_CLAUDE_BASE_URL:-}
      CITEPROOF_GROK_BASE_URL: ${CITEPROOF_GROK_BASE_URL:-}
      CITEPROOF_OPENROUTER_BASE_URL: ${CITEPROOF_OPENROUTER_BASE_URL:-}
    secrets:
      - internal-ca.crt
      - {source: provider.crt, target: service.crt}
      - {source: provider.key, target: service.key}
    networks: [services, outside]

  citation:
    <<: *service
    command: [serve, citation, --listen, "0.0.0.0:50053"]
    healthcheck: {<<: *health, test: [CMD, citeproof, health, citation]}
    environment: *environment
    secrets:
      - internal-ca.crt
      - {source: citation.crt, target: service.crt}
      - {source: citation.key, target: service.key}
    networks: [services]

  judgment:
    <<: *service
    command: [serve, judgment, --listen, "0.0.0.0:50054"]
    healthcheck: {<<: *health, test: [CMD, citeproof, health, judgment]}
    environment:
      <<: *environment
      CITEPROOF_JUDGE_THREADS: ${CITEPROOF_JUDGE_THREADS:-}
    secrets:
      - internal-ca.crt
      - {source: judgment.crt, target: service.crt}
      - {source: judgment.key, target: service.key}
    volumes: ["models:/models"]
    # Outside, for the model hub.
    networks: [services, outside]
    depends_on:
      provider: {condition: service_healthy}
      persistence: {condition: service_healthy}

  persistence:
    <<: *service
    command: [serve, persistence, --listen, "0.0.0.0:50055"]
    healthcheck: {<<: *health, test: [CMD, citeproof, health, persistence]}
    environment:
      <<: *environment
      CITEPROOF_DATABASE_URL: postgresql://citeproof@postgres:5432/citeproof
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env}
      CITEPROOF_RETENTION_DAYS: ${CITEPROOF_RETENTION_DAYS:-}
    secrets:
      - internal-ca.crt
      - {source: persistence.crt, target: service.crt}
      - {source: persistence.key, target: service.key}
    volumes: ["backups:/data"]
    networks: [services, database]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: citeproof
      POSTGRES_PASSWORD: *password
    healthcheck: {<<: *health, test: [CMD, pg_isready, --host, 127.0.0.1, --username, citeproof]}
    volumes: ["data:/var/lib/postgresql/data"]
    networks: [database]

  collector:
    profiles: [tracing]
    image: otel/opentelemetry-collector:0.123.0
    restart: unless-stopped
    volumes: ["./deploy/collector.yaml:/etc/otelcol/config.yaml:ro"]
    networks: [services, outside]

networks:
  services: {internal: true}
  database: {internal: true}
  outside: {}

volumes:
  data: {}
  backups: {}
  queues: {}
  models: {}

secrets:
  internal-ca.crt: {file: deploy/certs/internal-ca.crt}
  public.crt: {file: deploy/certs/public.crt}
  public.key: {file: deploy/certs/public.key}
  gateway.crt: {file: deploy/certs/gateway.crt}
  gateway.key: {file: deploy/certs/gateway.key}
  provider.crt: {file: deploy/certs/provider.crt}
  provider.key: {file: deploy/certs/provider.key}
  citation.crt: {file: deploy/certs/citation.crt}
  citation.key: {file: deploy/certs/citation.key}
  judgment.crt: {file: deploy/certs/judgment.crt}
  judgment.key: {file: deploy/certs/judgment.key}
  persistence.crt: {file: deploy/certs/persistence.crt}
  persistence.key: {file: deploy/certs/persistence.key}
