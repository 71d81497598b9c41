# Written by `promptc test --record`, and read by `promptc test --replay`.
version: 1
recordings:
- answers: model
  pins:
    aliases:
      large: local:default
      small: local:default
      vision: local:default
      reasoning: local:default
      embeddings: local:embeddings
    variables: {}
    models:
      local:default:
        context_window: 4096
        max_output: null
        input_price: 0.0
        output_price: 0.0
        native_tools: true
        native_schema: true
        vision: false
        caches_prompts: false
        encoding: o200k_base
    options: {}
    concurrency: 16
  tests:
    explains the latest failure:
    - seconds: 15.639
      cost: 0.0
      inputTokens: 255
      outputTokens: 51
      calls:
      - request:
          outside: python promptc.tools.github.actions:list_runs
          arguments:
            status: failure
            count: 1
        result:
        - id: 1002
          name: CI
          display_title: null
          workflow_id: 7
          run_number: null
          event: null
          status: completed
          conclusion: failure
          head_branch: main
          head_sha: null
          created_at: '2026-01-02T00:00:00Z'
          html_url: null
      - request:
          outside: python promptc.tools.github.actions:list_runs
          arguments:
            workflow: 7
            status: success
            before: '2026-01-02T00:00:00Z'
            count: 1
        result:
        - id: 1000
          name: CI
          display_title: null
          workflow_id: 7
          run_number: null
          event: null
          status: completed
          conclusion: success
          head_branch: main
          head_sha: null
          created_at: '2026-01-01T00:00:00Z'
          html_url: null
      - request:
          outside: python promptc.tools.github.actions:list_jobs
          arguments:
            run_id: 1002
            count: 100
        result:
        - id: 1003
          name: test
          status: completed
          conclusion: failure
          html_url: null
          failed_steps:
          - Run test
      - request:
          outside: python promptc.tools.github.actions:get_run_logs
          arguments:
            run_id: 1002
            tail: 300
        result: |
          Job test (failure):
          ModuleNotFoundError: No module named 'yaml'
      - request:
          outside: python promptc.tools.github.actions:get_run_logs
          arguments:
            run_id: 1000
            jobs:
            - test
            tail: 300
        result: |
          Job test (success):
          Installed pyyaml 6.0
          12 passed
      - request:
          model: local:default
          messages:
          - role: system
            content: Do what the user asks, accurately and without preamble. If you lack what you need, say so.
          - role: user
            content: |-
              FAILED_RUN:
              ```yaml
              id: 1002
              name: CI
              display_title: null
              workflow_id: 7
              run_number: null
              event: null
              status: completed
              conclusion: failure
              head_branch: main
              head_sha: null
              created_at: '2026-01-02T00:00:00Z'
              html_url: null
              ```
              LAST_GOOD_LOG:
              ```
              Job test (success):
              Installed pyyaml 6.0
              12 passed
              ```
              FAILED_LOG:
              ```
              Job test (failure):
              ModuleNotFoundError: No module named 'yaml'
              ```
              Explain why the run failed. Quote the first real error in FAILED_LOG, and say what differs from LAST_GOOD_LOG.
              End with a line that starts "Cause:" and one that starts "Fix:". Say so where the logs do not tell.
        answer:
          text: The run failed because the `yaml` module was not installed. The logs do not tell, as the cause is not mentioned. The cause is not fixed, as the logs do not provide any information about the module being installed or the module's status.
          inputTokens: 255
          outputTokens: 51
