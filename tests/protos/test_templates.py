"""What an editor can write in a reply or an expression, and how much it may cost."""

import asyncio
import json
import random
import time

import pytest
from jinja2 import StrictUndefined
from jinja2.filters import FILTERS
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.tests import TESTS

from skillyard import AsyncClient, FakeBackend, FakeSkill
from skillyard_protos.templates import LimitError, Sandbox, budget
from skillyard_skills.pack.expressions import ExpressionError, evaluate
from tests.capped import capped

BIG = 9_999_999_999
EXPRESSIONS = [
    "9 ** (9 ** 9)",
    "9 ** 9 ** 9 ** 9",  # Jinja works from the left.
    f"(-n) ** {BIG}",
    f"'a' * {BIG}",
    f"{BIG} * [n]",
    "[[[[n] * 999] * 999] * 999] * 999",
    f"'%{BIG // 9}d' % n",
    f"'%.{BIG // 9}f' | format(n)",
    f"'%*d' % ({BIG // 9}, n)",
    f"'%(a(b))-{BIG // 9}s' % {{'a(b)': n}}",
    "'%(a)s' * 9999 % {'a': 'x' * 99999}",
    f"'%{BIG // 9}d' is odd",
    f"'%{BIG // 9}d' is divisibleby 3",
    f"'{{:{BIG}}}'.format(n)",
    f"'{{:{{}}}}'.format(n, '{BIG}')",
    f"'{{n:{BIG}}}'['format_map']({{'n': n}})",
    f"('{{:{BIG}}}' | attr('format'))(n)",
    "('{0}' * 9999).format('x' * 99999)",
    f"'a' | center({BIG})",
    f"['a'] | map('center', {BIG}) | list",
    f"'a'.ljust({BIG})",
    f"'1'.zfill({BIG})",
    f"'\\t'.expandtabs({BIG // 9})",
    f"n.to_bytes({BIG}, 'big')",
    f"'a\\nb' | indent({BIG})",
    f"[n] | tojson(indent={BIG})",
    f"[n] | batch({BIG}, n) | list",
    f"[n] | slice({BIG}) | list",
    f"n | round({BIG}, 'ceil')",
    f"n | round(-{BIG})",
    "('a' * 40000) | replace('', 'b' * 40000)",
    "('a' * 40000) | join('b' * 40000)",
    "('a' * 40000).join('b' * 40000)",
    "('a' * 40000).translate({97: 'b' * 40000})",
    "('a' * 40000) | wordwrap(1, wrapstring='b' * 40000)",
    "('(' * 40000) | urlize",
    "([[n]] * 20000) | sum(start=[])",
    "('a' * 20000) | map(attribute='0.' * 20000 ~ '0') | list",
    "('f' * 40000) | int(base=16) // 7",
]
_DOUBLING = (
    "{%% set a = namespace(v=%s) %%}{%% for i in range(99) %%}{%% set a.v = %s %%}{%% endfor %%}"
)
STATEMENTS = [
    "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
    "{% for a in range(99999) %}{% for b in range(99999) if not n %}{% endfor %}{% endfor %}",
    "{% for a in 'abcdefghij' %}" * 12 + "{% endfor %}" * 12,
    "{% for a in range(9999) %}" + "x" * 9000 + "{% endfor %}",
    "{% for a in [1, 2] recursive %}{{ loop([1, 2]) if loop.depth < 60 }}{% endfor %}",
    "{% macro f(k) %}{% if k %}{{ f(k - 1) }}{{ f(k - 1) }}{% endif %}{% endmacro %}{{ f(60) }}",
    "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    "{% block a %}{{ self.a() }}{% endblock %}",
    _DOUBLING % ("'a'", "a.v ~ a.v"),
    _DOUBLING % ("'a'", "a.v + a.v"),
    _DOUBLING % ("3", "a.v * a.v"),
    _DOUBLING % ("1", "[a.v, a.v]") + "{{ a.v }}",
    _DOUBLING % ("1", "[a.v, a.v]") + "{{ a }}",
    _DOUBLING % ("1", "(a.v, a.v)") + "{{ {a.v: 1} | length }}",
    _DOUBLING % ("1", "(a.v, a.v)") + "{{ {}[a.v] }}",
    _DOUBLING % ("1", "(a.v, a.v)") + "{{ {}.get(a.v) }}",
    "{% set a = 'x' %}" + "{% set a %}{{ a }}{{ a }}{% endset %}" * 60,
    "{% set a = [n] * 50000 %}{% for i in a %}{% if a[1:] %}{% endif %}{% endfor %}",
    "{% set a = [n] * 50000 %}{% for i in a %}{% if 0 in a %}{% endif %}{% endfor %}",
    f"{{% filter center({BIG}) %}}a{{% endfilter %}}",
    f"{{% autoescape 'a' * {BIG} %}}{{% endautoescape %}}",
    f"{{{{ -{BIG} | _spend }}}}{{{{ 'a' * {BIG} }}}}",
    "{{ lipsum(99999999) }}",
    "{{ lipsum(7000, min=3000, max=3001) }}",
    "{% block a %}{{ self.b() }}{% endblock %}{% block b %}{{ self.a() }}{% endblock %}",
    "".join(
        f"{{% block a{k} %}}" + f"{{{{ self.a{k + 1}() }}}}" * 2 + "{% endblock %}"
        for k in range(60)
    )
    + "{% block a60 %}{% endblock %}",
    "{% for i in range(99999) %}"
    + "".join(f"{{%set a{k}=1%}}" for k in range(20))
    + "{% block a scoped %}{% endblock %}{% endfor %}",
    _DOUBLING % ("1", "(a.v, a.v)") + "{% include [a.v] %}",
    "{% extends 'a' %}",
    "{{n}}" * 3333 + "{{n}",
    "{{ " + "1_" * 49_000 + " }}",
    "{{" + " " * 99_000,
    "{{ " + "(" * 4000 + "n" + ")" * 4000 + " }}",
    "{{ " + "9" * 9000 + " }}",
    "{{ n }}" * 100_000,
    "{{ 'a' * 60000 ~ 'b' * 60000 }}",
    "{{ '\\ud800' }}",
    "{{ '%c' % 55296 }}",
]
ROWS = [{"name": name, "n": n, "tags": ["a", "b"]} for n, name in enumerate(["乙", "甲", "丙"])]
ORDINARY = [
    "{% for r in rows[:2] if r.n %}{{ loop.index }}/{{ loop.length }}{{ r.name }}{% endfor %}",
    "{% for r in rows %}{{ loop.cycle('a', 'b') }}{{ '.' if loop.last }}{% else %}-{% endfor %}",
    "{{ rows | selectattr('n', 'gt', 0) | map(attribute='name') | unique | sort | join('、') }}",
    "{{ rows | sum(attribute='n') | round(1) }} {{ rows | count }} {{ (rows | last).tags[0] }}",
    "{% for n, group in rows | groupby('n') %}{{ n }}{{ group | length }}{% endfor %}",
    "{% for key, value in rows[0].items() %}{{ key }}={{ value }};{% endfor %}",
    "{% set a = namespace(low=9999999) %}{% for r in rows %}{% set a.low = [a.low, r.n] | min %}"
    "{% endfor %}{{ a.low }}",
    "{% macro row(r, end='。') %}{{ r.name }}{{ end }}{% endmacro %}{{ row(rows[0]) }}",
    "{% macro f() %}({{ caller() }}){% endmacro %}{% call f() %}{{ x }}{% endcall %}",
    "{% for r in [rows] recursive %}{{ r.n if r is mapping else loop(r) }}{% endfor %}",
    "{{ '%5.1f%% of %s' % (x, 'y') }} {{ '%03d' | format(7) }} {{ '{:,.2f}'.format(x * 1000) }}",
    "{{ '-' * 20 }}{{ 'a' | center(9) }}{{ '7'.zfill(3) }}{{ 'a b' | replace(' ', '_') | upper }}",
    "{{ ', '.join(rows[0].tags) }} {{ rows[0] | tojson }} {{ absent | default(1000000) }}",
    "{{ 1 < x <= 2 }} {{ 'a' in rows[0].tags }} {{ 7 // 2 }} {{ 7 is odd }} {{ range(3) | list }}",
    "{{ x ** 2 }} {{ 10 ** 3 }} {{ 2 ** -2 }} {{ 4 ** 0.5 }} {{ 1 ** 9999 }}",
    "{% block a %}{{ x }}{% endblock %}{{ self.a() }}{% if not x %}{% include 'a' %}{% endif %}",
    "{% for r in rows %}{% block a scoped %}{{ r.name }}{% endblock %}{% endfor %}",
    "{{ lipsum(2, false, 3, 4).split() | length }}",
    pytest.param("{{ x }}" + "说明。" * 9000, id="long"),
    "{% filter upper %}a{{ x }}{% endfilter %}{% set b | trim %} {{ x }} {% endset %}{{ b }}",
]


def _cost(work):
    """The work's result and CPU seconds."""
    began, result = time.process_time(), work()
    return result, time.process_time() - began


def _written(template, result):
    backend = FakeBackend(FakeSkill("job", {"处理": {}}, "write", result, template))
    answer = asyncio.run(AsyncClient(backend).ask("处理"))
    return answer.outcome, len(backend.calls), answer.reply


def _replies(templates):
    return [_cost(lambda each=each: _written(each, {"n": 3})) for each in templates]


def _fault(source):
    try:
        evaluate(source, {"n": 3})
    except ExpressionError as error:
        return str(error)


def _faults(sources):
    return [_cost(lambda each=each: _fault(each)) for each in sources]


def test_a_runaway_template_is_stopped_and_the_write_is_still_told():
    templates = [*(f"{{{{ {each} }}}}" for each in EXPRESSIONS), *STATEMENTS]
    for template, (told, seconds) in zip(templates, capped(_replies, templates), strict=True):
        assert told == ["done", 1, "job：n 3。"], template[:200]
        assert seconds < 3, template[:200]


def test_a_runaway_expression_has_no_value():
    for source, (fault, seconds) in zip(EXPRESSIONS, capped(_faults, EXPRESSIONS), strict=True):
        assert any(limit in fault for limit in ("steps", "width", "bits")), source
        assert seconds < 3, source


def _every_call(seed):
    """The dearest of every filter, test and method, with large values in each place."""
    rng, sandbox = random.Random(seed), Sandbox()
    values = [BIG, -BIG, 9999, 1, "(" * 9999, f"%{BIG // 9}d", "a b\n" * 99, [[1]] * 99, [], {}]
    calls = [f"a | {name}" for name in FILTERS] + [f"a is {n}" for n in TESTS if n.isalpha()]
    calls += sorted({f"a.{n}" for kind in (str, int, list, dict) for n in dir(kind) if n[0] != "_"})
    costs = []
    for call in calls:
        for arguments in ("", "b", "b, c"):
            template = sandbox.template(f"{{{{ {call}({arguments}) }}}}")
            for _ in range(4 if arguments else 1):
                scope, began = {name: rng.choice(values) for name in "abc"}, time.process_time()
                try:
                    with budget():
                        template.render(scope)
                except MemoryError:
                    raise
                except Exception:  # Most do not fit together.
                    pass
                costs.append((time.process_time() - began, call))
    return max(costs)


def test_no_filter_test_or_method_escapes_the_budget():
    seconds, call = capped(_every_call, 1)
    assert seconds < 2, call


@pytest.mark.parametrize("source", ORDINARY)
def test_an_ordinary_template_reads_as_in_plain_jinja(source):
    plain = ImmutableSandboxedEnvironment(undefined=StrictUndefined).from_string(source)
    with budget():
        reply = Sandbox().template(source).render(rows=ROWS, x=1.25)
    assert reply == plain.render(rows=ROWS, x=1.25)


def test_the_budget_grows_with_the_answer():
    rows = [{"id": f"WO{n:08}", "open": n % 2 == 0, "note": "x" * 60} for n in range(10_000)]
    assert 1_000_000 < len(json.dumps(rows)) < 1.1 * 2**20
    assert evaluate("body.rows", {"body": {"rows": rows}}) == rows
    picked = "body | selectattr('open') | map(attribute='id') | list"
    assert len(evaluate(picked, {"body": rows})) == 5000
    listing = "{% for r in rows %}{{ r.id }}{{ '。' if loop.last else '；' }}{% endfor %}"
    assert len(_written(listing, {"rows": rows[:9000]})[2]) == 99_000


@pytest.mark.parametrize(
    ("source", "cause"),
    [("x" * 100_001, "100,000 characters"), ("{{n}}" * 3334, "10,000 names")],
    ids=["characters", "tokens"],
)
def test_a_source_is_refused_with_its_cause(source, cause):
    with pytest.raises(LimitError, match=cause):
        Sandbox().template(source)
