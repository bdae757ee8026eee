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
      # A chart's or research's document is given like the library's.
      - protos/citeproof/gateway/v1/chart_service.proto
      - protos/citeproof/gateway/v1/library.proto
      - protos/citeproof/gateway/v1/research.proto
breaking:
  use:
    - FILE
