import pytest

import promptc


def rendered(folder, parameters, template, **given):
    return folder.load(f"parameters: {parameters}\ntext: '{template}'").compile(given).text


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ("1", "41", "41"),
        ("1", "2.5", "2.5"),
        ("1.5", "2", "2"),
        ("1", " 007 ", "7"),
        ("1", "0", "0"),
        ("1", "0.5", "0.5"),
        ("1", "00", "0"),
        ("{type: integer}", "3.0", "3"),
        ("true", "No", "false"),
        ("{type: string}", "007", '"007"'),
        ("{type: string}", 7, '"7"'),
        ("[a]", '["x", "y"]', '["x", "y"]'),
        ("{enum: [1, 2]}", "2", "2"),
        ("{type: [integer, 'null']}", "null", "null"),
        ("{anyOf: [{type: integer}, {type: boolean}]}", "5", "5"),
        ("{name: Ada}", '{"name": "Bo"}', '{"name": "Bo"}'),
    ],
)
def test_a_value_takes_its_parameters_type(folder, declared, given, expected):
    assert rendered(folder, f"{{a: {declared}}}", "{{ a | tojson }}", a=given) == expected


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ("1", "many", "must be a number"),
        ("1", "nan", "must be a number"),
        ("1", "1,5", "must be a number"),
        ("{type: integer}", "2.5", "whole number"),
        ("{type: integer, minimum: 3}", "2", "minimum"),
        ("{enum: [calm, loud]}", "clam", "did you mean 'calm'"),
        ("[a]", "x, y", "write it as JSON"),
        ("true", "maybe", "true or false"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(folder, declared, given, expected):
    with pytest.raises(promptc.InputError, match=expected):
        rendered(folder, f"{{a: {declared}}}", "{{ a }}", a=given)


def test_an_optional_parameter_is_false_and_empty(folder):
    whole = "{type: object, properties: {a: {type: string}}}"
    assert rendered(folder, whole, '[{{ a }}]{{ "set" if a else "unset" }} {{ a is defined }}') == "[]unset False"


def test_a_template_cannot_change_a_default_for_the_next_render(folder):
    program = folder.load("parameters: {a: [1]}\ntext: '{% do a.append(2) %}{{ a }}'")
    assert [program.compile().text for _ in range(2)] == ["[1, 2]"] * 2


def test_missing_parameters_and_undefined_names_are_listed_together(folder):
    message = folder.refusal("parameters: {a: {type: string}}\nprompt: '{{ a }} {{ b }} {{ c | default(1) }} {{ d }}'")
    assert [name for name in "abcd" if f"no value for '{name}'" in message] == ["a", "b", "d"]


def test_a_name_that_a_later_step_lacks_stops_the_compile(folder):
    text = "steps: [{id: a, run: [date]}]\nprompt: '{{ a.text }} {{ topic }}'"
    assert "no value for 'topic'" in folder.refusal(text)


def test_a_name_in_a_branch_not_taken_is_not_needed(folder):
    assert folder.compile("text: '{% if a %}{{ b }}{% endif %}ok'", a=False).text == "ok"


@pytest.mark.parametrize(
    "use", ["{{ a | length }}", "{{ a | tojson }}", "{{ [a] }}", "{{ def('A', a) }}", "{{ read(a) }}"]
)
def test_an_undefined_name_is_an_error_wherever_it_goes(folder, use):
    assert "no value for 'a'" in folder.refusal(f'prompt: "{use}"')


def test_a_variable_that_the_spec_does_not_use_is_an_error(folder):
    program = folder.load("prompt: '{{ topic }}'")
    with pytest.raises(promptc.InputError, match="did you mean 'topic'"):
        program.compile({"topik": "rain"})


def test_a_variable_used_only_in_a_fragment_counts_as_used(folder):
    folder.write({"part.md": "{{ topic }}"})
    assert folder.load("text: '{% include \"part.md\" %}'").compile({"topic": "rain"}).text == "rain"


def test_a_declared_name_wins_over_a_built_in_one(folder):
    assert (
        rendered(folder, "{files: mine, image: cat, range: wide}", "{{ files }} {{ image }} {{ range }}")
        == "mine cat wide"
    )


def test_a_key_is_found_before_a_method(folder):
    assert folder.compile("text: '{{ a.items }} {{ b.items() | list }}'", a={"items": 3}, b={}).text == "3 []"


@pytest.mark.parametrize(
    "parameters",
    [
        "{n: {type: [integer, null]}}",
        "{n: {allOf: [{minimum: 1}, {type: integer}]}}",
        '{type: object, properties: {n: {$ref: "#/$defs/n"}}, $defs: {n: {type: integer}}}',
        '{type: object, properties: {n: {$ref: "#/definitions/n"}}, definitions: {n: {type: integer}}}',
    ],
)
def test_text_takes_the_type_however_the_schema_gives_it(folder, parameters):
    assert rendered(folder, parameters, "{{ n + 1 }}", n="2") == "3"


def test_the_keywords_of_a_whole_schema_hold_for_variables_and_tools(folder):
    schema = "{type: object, properties: {a: {}, b: {}}, additionalProperties: false, maxProperties: 1}"
    assert rendered(folder, schema, "{{ a }}", a="1") == "1"
    with pytest.raises(promptc.InputError, match="too many properties"):
        rendered(folder, schema, "{{ a }}", a="1", b="2")
    (tool,) = folder.compile(f"tools: [{{name: t, parameters: {schema}}}]\nprompt: Hi").request.tools
    assert tool.parameters.items() >= {"additionalProperties": False, "maxProperties": 1}.items()


def test_names_reached_through_vars_are_listed_with_the_other_missing_ones(folder):
    message = folder.refusal("""text: '{{ vars["a.b"] }} {{ c }} {{ vars["d.e"] | default(1) }}'""")
    assert "no value for 'a.b'" in message and "no value for 'c'" in message and "'d.e'" not in message


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ user.nme }}", "did you mean 'name'?"),
        ('{{ def("A", "b", {"flex": 1}) }}', "give options by name"),
        ('{{ defData("A") }}', "template: defData() missing"),
        ('{{ [def("A", "b")] }}', "a list of blocks"),
        ("echo ${#list}", "{% raw %}"),
    ],
)
def test_a_slip_in_a_template_is_explained(folder, template, cause):
    assert cause in folder.refusal(f"prompt: |\n  {template}", user={"name": "Kari"})


def test_a_number_inside_a_value_stays_as_typed_where_text_is_meant(folder, cli):
    folder.write(
        {"s.yaml": "parameters: {on: {pythons: [x]}}\ntext: '{{ on.pythons }}'", "v.yaml": "on: {pythons: [3.10]}"}
    )
    assert cli("run s.yaml --vars-file v.yaml").out.strip() == "['3.10']"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("v.json", '{"n": NaN}', "must be a number"),
        ("v.json", '{"n": 1e999}', "must be a number"),
        ("v.json", '{"n": null}', "not null"),
        ("v.yaml", "n:\N{NO-BREAK SPACE}1\nm: 2", "no-break space"),
        ("v.yaml", "```yaml\nn: 1\n```", "Markdown fence"),
    ],
)
def test_a_file_of_variables_that_cannot_be_used_says_why(folder, cli, name, text, cause):
    folder.write({"s.yaml": "parameters: {n: 1}\ntext: '{{ n }}'", name: text})
    assert cause in cli(f"compile s.yaml --vars-file {name}", code=2).err


def test_a_name_that_only_one_branch_sets_can_be_given(folder):
    program = folder.load("text: '{% if loud %}{% set word = \"HI\" %}{% endif %}{{ word }}'")
    assert [program.compile(given).text for given in ({"loud": True}, {"loud": False, "word": "hi"})] == ["HI", "hi"]
