verbosity: "2"
