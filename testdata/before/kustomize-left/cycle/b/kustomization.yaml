resources: [../a]
