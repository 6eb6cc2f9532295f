limit: 40%
conditions:
  - type: Ready
    status: Unknown
    timeout: 5m
