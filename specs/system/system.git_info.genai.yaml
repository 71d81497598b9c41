description: Names the current and the default git branch.
text: |
  {% set current, default = git.branch(), git.default_branch() -%}
  {% if current %}The current git branch is {{ current }}. {% endif -%}
  {% if default %}The default git branch is {{ default }}.{% endif %}
