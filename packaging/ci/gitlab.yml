# Copy into .gitlab-ci.yml. It expects tare as a submodule in third_party/tare.
benchmarks:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
    CCACHE_DIR: $CI_PROJECT_DIR/.tare-ccache
    CCACHE_MAXSIZE: 1G
  cache:
    key: tare
    paths: [.tare-ccache/]
    when: always
  before_script:
    # Add what your own build needs.
    - apt-get update && apt-get install -y git ccache
    - mkdir -p .git/info && echo /.tare-ccache/ >>.git/info/exclude
    - third_party/tare/dev install /usr/local
  script:
    - tare-ci
  artifacts:
    when: always
    expose_as: Benchmarks
    paths: [tare-results/]
    reports:
      junit: tare-results/junit.xml
