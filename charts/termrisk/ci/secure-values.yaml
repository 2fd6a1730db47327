# Mutual TLS and SCRAM to Kafka; TLS, an ACL user and Sentinel to Redis; each way to give a secret.
config:
  terms:
    - {id: 2024-FA, starts: 2024-08-26}
  kafka:
    tls:
      ca_file: /etc/termrisk-secrets/kafka/ca.crt
      cert_file: /etc/termrisk-secrets/kafka/tls.crt
      key_file: /etc/termrisk-secrets/kafka/tls.key
    sasl: {mechanism: scram-sha-512, username: termrisk}
  redis:
    username: termrisk
    password_file: /etc/termrisk-secrets/redis/password
    tls: {ca_file: /etc/termrisk-secrets/redis/ca.crt}
    sentinel: {master: main, addresses: ["sentinel-0:26379", "sentinel-1:26379"], username: finder}
secretFiles: {kafka: kafka-client-certificate, redis: redis-user}
existingSecrets: [termrisk] # with TERMRISK_REDIS_SENTINEL_PASSWORD and TERMRISK_CONSOLE_TOKEN
configFilesSecret: termrisk-tables
env:
  - name: TERMRISK_KAFKA_SASL_PASSWORD
    valueFrom: {secretKeyRef: {name: kafka-user, key: password}}
model: {existingConfigMap: termrisk-models, key: 2025.json}
