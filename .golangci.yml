version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 25
    misspell:
      mode: restricted
    depguard:
      rules:
        clients:
          files: ["!**/state/**", "!**/internal/kafkaio/**", "!**/internal/embedded/**", "!**/internal/testbed/**", "!**/bench/**", "!**/examples/subscriber/**", "!$test"]
          deny:
            - {pkg: github.com/redis/go-redis, desc: only state talks to Redis}
            - {pkg: github.com/segmentio/kafka-go, desc: only internal/kafkaio talks to Kafka}
            - {pkg: github.com/twmb/franz-go, desc: only internal/kafkaio talks to Kafka}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
