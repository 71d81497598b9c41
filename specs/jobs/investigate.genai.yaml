description: Explains a failed GitHub Actions run from its log and that of the last good run.
group: job
parameters:
  run: {type: integer, default: 0, description: The id of the run. The latest failed one unless given.}
tests:
  - {description: explains the latest failure, keywords: [cause, fix]}
if: chosen.data or latest.data or skip("no workflow run has failed")
steps:
  - {id: chosen, if: run, call: github_actions_run_get, with: {run_id: "{{ run }}"}}
  - {id: latest, if: not run, call: github_actions_runs_list, with: {status: failure, count: 1}}
  - {id: failed, text: "{{ (chosen.data or latest.data[0]) | tojson }}"}
  - id: good
    call: github_actions_runs_list
    with: {workflow: "{{ failed.data.workflow_id }}", status: success, before: "{{ failed.data.created_at }}", count: 1}
  - {id: jobs, call: github_actions_jobs_list, with: {run_id: "{{ failed.data.id }}"}}
  - {id: failed_log, call: github_actions_run_logs_get, with: {run_id: "{{ failed.data.id }}"}}
  - id: good_log
    if: good.data
    call: github_actions_run_logs_get
    with:
      run_id: "{{ good.data[0].id }}"
      jobs: "{{ jobs.data | selectattr('conclusion', 'in', ['failure', 'timed_out']) | map(attribute='name') }}"
flexTokens: 30000
prompt: |
  {{ defData("FAILED_RUN", failed.data) }}
  {{ def("LAST_GOOD_LOG", good_log, ignoreEmpty=true, flex=1, keep="tail") }}
  {{ def("FAILED_LOG", failed_log, flex=2, keep="tail") }}
  Explain why the run failed. Quote the first real error in FAILED_LOG
  {{- ", and say what differs from LAST_GOOD_LOG" if good.data }}.
  End with a line that starts "Cause:" and one that starts "Fix:". Say so where the logs do not tell.
