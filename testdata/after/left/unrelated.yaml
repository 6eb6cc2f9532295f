this: [is not
  YAML, and none of our business
