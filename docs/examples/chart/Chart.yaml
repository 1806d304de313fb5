apiVersion: v2
name: toaster
version: 1.0.0
appVersion: 1.0.0
description: Browns bread to the shade that each Toast asks for.
keywords: [bread]
sources: [https://example.com/toaster]
