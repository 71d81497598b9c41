description: An agent that reads the repository's issues, pull requests, files and Actions runs on GitHub.
group: agent
parameters:
  query: {type: string, description: 'What to find out or do. The agent sees nothing else, so give every detail.'}
system: [system.agent, system.github_info]
tools:
  - github_actions_job_logs_get
  - github_actions_jobs_list
  - github_actions_run_get
  - github_actions_run_logs_get
  - github_actions_runs_list
  - github_actions_workflows_list
  - github_files_get
  - github_files_list
  - github_issues_comments_list
  - github_issues_get
  - github_issues_list
  - github_pulls_get
  - github_pulls_list
  - github_pulls_review_comments_list
prompt: |
  Answer QUERY from GitHub, which you can read but not change. Give the number of each issue, pull request or run.
  To explain a failed run, list its jobs and read the log of the one that failed.

  {{ def("QUERY", query) }}
