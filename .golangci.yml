version: "2"

run:
  tests: true
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  # errcheck, govet, ineffassign, staticcheck and unused
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - nolintlint
    - unconvert
    - usetesting

  exclusions:
    presets:
      - std-error-handling # Close, Flush and printing
    rules:
      # bufsim's own names are deprecated only for programs outside the module, which these files stand for.
      - linters: [staticcheck]
        text: '^SA1019: \S*github\.com/bufsim/bufsim/\S+ is deprecated'
        path-except: '^(contrib/|example_test\.go$)'

  settings:
    # Imports go one way:
    #   sim <- model <- policies <- postgres <- workload <- simulation <- experiment <- cmd
    # Tests may reach upwards, for instance to load a bundled machine.
    depguard:
      rules:
        kernel:
          files: ["**/sim/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/bufsim/bufsim/internal/exact]
          deny:
            - { pkg: github.com/bufsim/bufsim/, desc: the kernel knows nothing of what runs on it }
        leaves:
          files: ["**/internal/basis/*.go", "**/internal/exact/*.go", "**/internal/settings/*.go", "**/internal/kernel/*.go", "**/internal/results/*.go", "**/internal/trust/*.go", "**/plots/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bufsim/bufsim/sim
            - github.com/bufsim/bufsim/internal/basis
            - github.com/bufsim/bufsim/internal/exact
            - github.com/bufsim/bufsim/internal/savedtext
            - github.com/bufsim/bufsim/internal/settings
            - github.com/bufsim/bufsim/internal/trust
          deny:
            - { pkg: github.com/bufsim/bufsim/, desc: plain values and plots depend on no other layer }
        model:
          files: ["**/model/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/bufsim/bufsim/policies, desc: policies are built on the model }
        below-postgres:
          files: ["**/model/**/*.go", "**/policies/*.go", "**/policies/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/bufsim/bufsim/internal/postgres, desc: PostgreSQL is built on the model and the policies }
        below-workload:
          files: ["**/model/**/*.go", "**/policies/*.go", "**/policies/**/*.go", "**/internal/postgres/*.go", "**/internal/postgres/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/bufsim/bufsim/internal/workload, desc: workloads are built on PostgreSQL }
        simulator:
          files:
            - "**/model/**/*.go"
            - "**/policies/*.go"
            - "**/policies/**/*.go"
            - "**/internal/postgres/*.go"
            - "**/internal/postgres/**/*.go"
            - "**/internal/workload/*.go"
            - "**/internal/simulation/*.go"
            - "**/internal/dynahash/*.go"
            - "!$test"
          deny:
            - { pkg: github.com/bufsim/bufsim/scenarios, desc: "the simulator reads settings, never a scenario" }
            - { pkg: github.com/bufsim/bufsim/internal/scenario, desc: "the simulator reads settings, never a scenario" }
            - { pkg: github.com/bufsim/bufsim/internal/experiment, desc: experiments drive the simulator }
            - { pkg: github.com/bufsim/bufsim/internal/fit, desc: fitting drives the simulator }
            - { pkg: github.com/bufsim/bufsim/internal/report, desc: the simulator does not report }
            - { pkg: github.com/bufsim/bufsim/plots, desc: the simulator does not draw }
        scenario:
          files: ["**/internal/scenario/*.go", "**/internal/scenario/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/bufsim/bufsim/scenarios, desc: the bundled files are handed in }
            - { pkg: github.com/bufsim/bufsim/internal/postgres, desc: reading a scenario simulates nothing }
            - { pkg: github.com/bufsim/bufsim/internal/workload, desc: reading a scenario simulates nothing }
            - { pkg: github.com/bufsim/bufsim/internal/simulation, desc: reading a scenario simulates nothing }
        reporting:
          files: ["**/internal/report/*.go", "!$test"]
          deny:
            - { pkg: github.com/bufsim/bufsim/model, desc: reporting reads results alone }
            - { pkg: github.com/bufsim/bufsim/policies, desc: reporting reads results alone }
            - { pkg: github.com/bufsim/bufsim/internal/postgres, desc: reporting reads results alone }
            - { pkg: github.com/bufsim/bufsim/internal/workload, desc: reporting reads results alone }
            - { pkg: github.com/bufsim/bufsim/internal/simulation, desc: reporting reads results alone }
            - { pkg: github.com/bufsim/bufsim/internal/experiment, desc: reporting reads results alone }
