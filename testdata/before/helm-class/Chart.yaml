apiVersion: v2
name: classes
version: 1.0.0
