# Runs `gpulab check` on every push. CUDA runs on the simulator.
name: Check @LAB@
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Install gpulab
        env:
          REPOSITORY: ${{ vars.GPULAB_REPOSITORY }}
        run: |
          apt-get update -qq && apt-get install -y -qq git ca-certificates
          git clone --depth 1 -- "${REPOSITORY:?Set the variable GPULAB_REPOSITORY}" /tmp/gpulab
          /tmp/gpulab/bootstrap build
          cmake --install /tmp/gpulab/build
      - name: Check
        run: gpulab check @LAB@ --course @LAB@-course --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report.html
