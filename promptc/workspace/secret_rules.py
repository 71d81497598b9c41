"""The shapes of credentials. Each pattern starts with fixed text, so a search for it runs at the speed of memory."""

# Kind, the fixed starts, and what follows them. Where a pattern has a group, only the group is secret.
_SHAPES = (
    ("1password-token", "ops_eyJ", r"[\w+/=-]{200,4000}"),
    ("age-key", "AGE-SECRET-KEY-1", r"[0-9A-Z]{58}"),
    ("anthropic-key", "sk-ant-", r"[\w-]{32,300}"),
    ("api-key", "sk-", r"(?:(?:proj|svcacct|admin|None|or-v1)-[\w-]{32,300}|[A-Za-z0-9]{32,200})"),
    ("atlassian-token", "ATATT3", r"[\w=-]{100,400}"),
    ("aws-key", "AKIA ASIA ABIA ACCA", r"[0-9A-Z]{16}(?![A-Za-z0-9+/])"),
    ("aws-bedrock-key", "ABSK", r"[A-Za-z0-9+/]{100,300}={0,2}"),
    ("azure-secret", "Q~", r"(?<=[\w~.]{3}\dQ~)[\w~.-]{31,34}"),
    ("azure-signature", "sig=", r"(?<=[?&;]sig=)([A-Za-z0-9%+/]{43,80}=?)"),
    ("databricks-token", "dapi", r"[0-9a-f]{32}(?:-\d)?\b"),
    ("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", r"[0-9a-f]{64}"),
    ("discord-webhook", "/api/webhooks/", r"\d{17,20}/([\w-]{60,80})"),
    ("docker-token", "dckr_pat_ dckr_oat_", r"[\w-]{24,64}"),
    ("doppler-token", "dp.pt. dp.st.", r"[\w.-]{40,80}"),
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{36,255}"),
    ("github-token", "github_pat_", r"\w{50,255}"),
    ("gitlab-token", "glpat- gldt- glrt- glptt- gloas-", r"[\w-]{20,300}(?:\.\w{2,20}){0,2}"),
    ("google-key", "AIza", r"[\w-]{35}"),
    ("google-secret", "GOCSPX-", r"[\w-]{24,40}"),
    ("google-token", "ya29.", r"[\w.-]{40,2000}"),
    ("grafana-token", "glsa_ glc_", r"[\w+/]{32,400}={0,2}"),
    ("groq-key", "gsk_", r"[A-Za-z0-9]{48,64}"),
    ("huggingface-token", "hf_", r"[A-Za-z0-9]{34,40}\b"),
    ("jwt", "eyJ", r"[\w-]{10,2000}+\.eyJ[\w-]{10,8000}+\.[\w-]{10,2000}"),
    ("langsmith-key", "lsv2_", r"(?:pt|sk)_[0-9a-f]{32}_[0-9a-f]{10}"),
    ("linear-key", "lin_api_", r"[A-Za-z0-9]{40}"),
    ("notion-token", "ntn_", r"[A-Za-z0-9]{40,50}"),
    ("npm-token", "npm_", r"[A-Za-z0-9]{36}\b"),
    ("perplexity-key", "pplx-", r"[A-Za-z0-9]{48}"),
    ("postman-key", "PMAK-", r"[0-9a-f]{24}-[0-9a-f]{34}"),
    ("pypi-token", "pypi-AgE", r"[\w-]{50,1000}"),
    ("replicate-token", "r8_", r"[A-Za-z0-9]{37}\b"),
    ("rubygems-key", "rubygems_", r"[0-9a-f]{48}"),
    ("sendgrid-key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    ("sentry-token", "sntrys_ sntryu_", r"[\w+/=]{60,400}"),
    ("shopify-token", "shpat_ shpca_ shppa_ shpss_", r"[0-9a-fA-F]{32}"),
    ("slack-token", "xox", r"[abeprs]-\d[\w-]{18,300}"),
    ("slack-token", "xapp-", r"\d-[\w-]{20,200}"),
    ("slack-webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/([A-Za-z0-9/]{40,100})"),
    ("stripe-key", "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", r"[A-Za-z0-9]{20,250}"),
    ("tavily-key", "tvly-", r"(?:dev-|prod-)?[A-Za-z0-9]{32,64}"),
    ("telegram-token", ":AA", r"(?<=\d{8}:AA)[\w-]{33}(?![\w-])"),
    ("vault-token", "hvs. hvb.", r"[\w-]{24,400}"),
    ("xai-key", "xai-", r"[A-Za-z0-9]{70,100}"),
)

# These follow a part of the credential or of its address; any other start must begin a word.
MID_WORD_STARTS = frozenset({"Q~", ":AA", "/api/webhooks/"})

TOKENS = tuple((kind, start, rest) for kind, starts, rest in _SHAPES for start in starts.split())

KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
KEY_FOOTER = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
KEY_LINE = r"[A-Za-z0-9+/]{16,}+={0,2}"

# The rest are matched against the text in lower case.
URL_PASSWORD = r"""://[^\s:/@"'<>]{0,100}+:([^\s/"'<>]{3,200})@[\w\[]"""
AUTHORIZATION = (
    r"""authorization["'\]]{0,2}[ \t]{0,8}[:=,][ \t]{0,8}["']?(?:bearer|basic|token) ([\w.~+/=-]{16,4000})"""
)

NAMES = {
    "pass": r"pass(?:word|wd|phrase|(?<=_pass))",
    "pwd": r"pwd",
    "secret": r"secret(?:_key_base)?",
    "token": r"token",
    "key": r"key(?:{})".format(
        "|".join(
            f"(?<={word}key)|(?<={word}[_.-]key)"
            for word in (
                "api",
                "secret",
                "access",
                "private",
                "account",
                "master",
                "signing",
                "encryption",
                "subscription",
            )
        )
    ),
    "auth": r"auth",
}
ASSIGNED = (
    r"""(?<!<redacted:password)(?<!<redacted:secret)"""
    r"""\\?["']?\]?(?::[ ]?str(?:ing)?(?=[ ]?=))?(?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|:(?![=:]))[ \t]{0,40}|>)"""
    r"""(?:b?\\?(?P<quote>["'`])(?P<quoted>[^\s"'`\\]{6,4000}+)\\?(?P=quote)"""
    r"""|(?P<bare>[^\s"'`\\,;&<>(){}\[\]]{6,4000}+)(?![(\[{]))"""
)
PLACEHOLDER = (
    r"example|sample|dummy|placeholder|change.?me|your[_-]|redacted|x{5}|\*{3}|\.{3}|…"
    r"|^[$%<#@!~./:]{1,2}[a-z_./-]+\d?[%>]?$|\$[{(]|\{[\w.{]*\}|\{\{|%\(|<\w|://|^arn:|^sha\d+[:-]|^0x0+$|^~?/[a-z]+/[a-z]"
    r"|^(?:my|the|test|fake)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token)\d?$"
)
