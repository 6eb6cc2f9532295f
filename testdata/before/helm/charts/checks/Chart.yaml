apiVersion: v2
name: health
version: 1.0.0
