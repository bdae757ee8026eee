version: v2
modules:
  - path: protos
lint:
  use:
    - STANDARD
  ignore_only:
    # Analyze and AnalyzeStream take one request, so that a request id means the same in both.
    RPC_REQUEST_RESPONSE_UNIQUE:
      - protos/citeproof/gateway/v1/gateway.proto
      # A chart's document is given like the library's.
      - protos/citeproof/gateway/v1/chart_service.proto
      - protos/citeproof/gateway/v1/library.proto
breaking:
  use:
    - FILE
