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
breaking:
  use:
    - FILE
