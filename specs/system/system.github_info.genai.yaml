description: Names the repository on GitHub.
text: |
  {% set repository = git.repository() -%}
  {% if repository %}The GitHub repository is {{ repository }}.{% endif %}
