name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: bash .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: npx --yes pnpm@10 install --frozen-lockfile
      - name: The main job, and what differs on macOS
        run: >-
          npx --yes pnpm@10 vitest run test/main-job.test.ts
          packages/core/test/{child,ps-marks}.test.ts
          packages/worker/test/{processes,shell}.test.ts
          packages/cli/test/{service,stable-path,supervised}.test.ts
          packages/bridge/test/startup/lock.test.ts
      - name: Under the real launchd
        if: ${{ !cancelled() }}
        run: |
          untether() { node dist/bin/untether.js "$@"; }
          trap 'cat ~/Library/Logs/untether.log' EXIT
          mkdir -p ~/.untether
          echo 'transport = "local"' > ~/.untether/untether.toml
          UNTETHER_LOG_FORMAT=json untether service install
          plutil -lint ~/Library/LaunchAgents/untether.plist
          for _ in {1..60}; do grep -qs 'is ready' ~/Library/Logs/untether.log && break; sleep 1; done
          # A line of JSON shows that the recorded variables arrived.
          grep -q '^{.*is ready' ~/Library/Logs/untether.log
          untether service status
          untether service uninstall
