apiVersion: v2
name: toaster
version: 1.0.0
appVersion: 1.0.0
