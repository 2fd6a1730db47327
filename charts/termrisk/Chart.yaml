apiVersion: v2
name: termrisk
description: Flags the students most likely to leave, term by term, from events in Kafka
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [kafka, redis, student-retention, survival-analysis]
