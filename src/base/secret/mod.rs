//! Masks whatever follows a name that suggests a secret, and the credentials that have a shape of their own.
//! `docs/inputs.md` has the list; this is no guarantee.

mod command;
mod input;
mod path;
mod prose;

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

pub use self::path::plain_path;

const MASK: &[u8] = b"***";

/// How the tokens of well-known services begin.
const PREFIXES: [&str; 36] = [
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glptt-", "glrt-", "gldt-",
    "glcbt-", "glsa_", "glc_", "sha256~", "xoxb-", "xoxp-", "xoxa-", "xapp-", "sk_live_",
    "sk_test_", "rk_live_", "AIza", "ya29.", "GOCSPX-", "npm_", "pypi-Ag", "hvs.", "hvb.",
    "dop_v1_", "dckr_pat_", "hf_", "SG.", "shpat_", "tskey-", "AGE-SECRET-KEY-", "pul-",
];

/// A name that suggests a secret ends in one of these, as `db.pass` and `clientSecret` do. More words may follow
/// behind an underscore. `key` alone is too common, so it needs a word before it.
const NAME: &str = r"(?:(?i:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credentials?|cookie|signature|(?:[_.-]|(?:api|access|secret) ?)key(?:-data)?)|[a-z]Key|_PW)(?:_\w+)?";
/// Quotes may be escaped, since a message often quotes another.
const QUOTE: &str = r#"\\*["'`]"#;
const VALUE: &str = r#"(\\*"[^"]*"|'[^']*'|`[^`]*`|[^\s"'`,;&}<]+)"#;

/// The ways in which a value follows its name.
fn named_values() -> [String; 6] {
    // After a slash, the name is that of an object or an image, as in `shop/db-secret: failed`.
    let word = format!(r"(?:^|[^\w./-])[\w.-]*{NAME}");
    [
        format!(r"{NAME}(?:{QUOTE})?\]?\s*(?:=>|:=|=)\s*{VALUE}"),
        format!(r"{NAME}{QUOTE}\s*:\s*{VALUE}"),
        format!(r"{word}(?:{QUOTE})?[\s,]+(?:{QUOTE})?[Vv]alue(?:{QUOTE})?\s*[:=]\s*{VALUE}"),
        format!(r"{word}:\s*{VALUE}"),
        format!(r"--[\w.-]*{NAME}(?:{QUOTE},\s*|\s+){VALUE}"),
        format!(r"<[\w.-]*{NAME}>([^<]+)</"),
    ]
}

/// Each alternative has one group, which is the credential.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"://[^/\s:@]*:([^\s]+)@".to_owned(),
        r"(?:https?://|oci://)([\w.-]+)@|://([\w-]{20,})@".to_owned(),
        r#"(?i:authorization)\\?["']?[:=]\s*\[?\\?["']?(?:[A-Za-z]+\s+)?([^\s"'\\\]]+)"#.to_owned(),
        r"(?i:bearer)\s+([\w.~+/=-]{8,})".to_owned(),
        r"\w:([^\s@/]+)@(?:tcp|unix)\(".to_owned(),
 r#""(?:stringD|d)ata\\?":\s*\{([^}]+)"#.to_owned(),
        r"(?i:password|identified\s+(?:with\s+\w+\s+)?by)\s+'([^']+)".to_owned(),
        r"\b(?:redis-cli\s(?:\S+\s+){0,8}?-a|mongo\w*\s(?:\S+\s+){0,8}?-p|sqlcmd\s(?:\S+\s+){0,8}?-P)\s+(\S+)".to_owned(),
        r#"\b(?:requirepass|masterauth)\s+"?([^\s"']+)"#.to_owned(),
        r"jdbc:oracle:\w+:\w+/([^\s@]+)@".to_owned(),
        r#"(?i:[?&;](?:sig|key|auth))=([^\s"'&]+)"#.to_owned(),
        r#"(?i:cookie):\s*([^"'\s=]+=[^"']*)"#.to_owned(),
        r#""auth\\?":\s*\\?"([^"\\]+)"#.to_owned(),
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+)".to_owned(),
        r#"\s(?:-u\s*|--user[\s=]+)["']?[^\s:]+:([^\s"']+)"#.to_owned(),
        r"\b(?:login\s(?:\S+\s+){0,8}?-p\s+|sshpass\s+-p\s*|mysql\w*\s(?:\S+\s+){0,8}?-p)(\S+)".to_owned(),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|webhook\.office\.com|api\.telegram\.org)/(\S+)".to_owned(),
        r"(?i:token)\W{1,3}([a-z0-9]{6}\.[a-z0-9]{16})\b".to_owned(),
        r"(?:^|[^\w./-])([a-z0-9]{6}\.[a-z0-9]{16})(?:$|[^\w./-]|\.\s|\.$)".to_owned(),
        r"\b(eyJ[\w-]{5,}\.[\w-]{5,}(?:\.[\w-]*)?)".to_owned(),
        // The random part has a digit or a capital, which a name such as `npm_install_everything` lacks.
        format!(r"\b((?:{})[a-z_.-]*[A-Z0-9][\w.+/=-]{{12,}})", PREFIXES.map(regex::escape).join("|")),
        r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|sk-(?:[a-z]+\d*-)*[A-Za-z0-9_]{20}[\w-]*|K10[0-9a-f]{64}::\S+)".to_owned(),
    ];
    RegexBuilder::new(&[&shapes[..], &named_values()].concat().join("|"))
        .unicode(false)
        .build()
        .expect("the shapes are valid")
});

/// The text with `***` for each credential. Masking twice changes nothing.
pub fn masked(text: &str) -> Cow<'_, str> {
    if !may_hold_one(text) {
        return text.into();
    }
    let shortened = input::without_quoted_input(text);
    let shortened = command::without_arguments(&shortened);
    let shortened = path::without_tokens_in_requests(&shortened);
    let shortened = path::without_tokens_in_queries(&shortened).into_owned();
    let text = shortened.as_bytes();
    let (mut out, mut done) = (Vec::new(), 0);
    let mut from = 0;
    while let Some(found) = SHAPES.captures_at(text, from) {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
        let (before, value, after) =
            (&text[..secret.start()], secret.as_bytes(), &text[secret.end()..]);
        if prose::is_prose(before, value, after) || prose::is_port_and_path(value, after) {
            // The sentence may name a credential itself, so the search goes on at its first word.
            from = (secret.start() - 1).max(whole.start() + 1);
            continue;
        }
        // A mask has lost the quotes that kept it apart from a bracket behind it.
        let is_masked = value
            .strip_prefix(MASK)
            .is_some_and(|rest| rest.iter().all(|byte| b")]".contains(byte)));
        out.extend_from_slice(&text[done..secret.start()]);
        out.extend_from_slice(if is_masked { value } else { MASK });
        done = secret.end() + rest_of_value(after);
        from = done.max(whole.end());
    }
    if done == 0 {
        return shortened.into();
    }
    out.extend_from_slice(&text[done..]);
    String::from_utf8_lossy(&out).into_owned().into()
}

/// How many of the bytes `after` a value still belong to it. A comma or an ampersand parts it from the next
/// setting only if a name follows, and a password may hold one.
fn rest_of_value(after: &[u8]) -> usize {
    let word = after.split(|byte| b" \t\n\"'`})]".contains(byte)).next().unwrap_or_default();
    let goes_on = matches!(word, [b',' | b';' | b'&', _, ..]);
    if goes_on && !word.contains(&b'=') && !word.contains(&b':') { word.len() } else { 0 }
}

/// Compiling the shapes takes as long as an ordinary comparison, and most texts are plain names.
fn may_hold_one(text: &str) -> bool {
    const SIGNS: [&str; 25] = [
        "{", "literal", "+ ", "requirepass", "masterauth", ".|", " -a ", " -u", " -p", "--",
        "hook", "telegram", "@", "bearer", "eyj", "token", "=", ":", "value", "</", " '", " \"",
        " \\", " `", "[",
    ];
    static ANY_SIGN: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder
            .ascii_case_insensitive(true)
            .build(SIGNS.iter().chain(&PREFIXES))
            .expect("they are few")
    });
    // The names of Ansible's tasks have ` : ` in them.
    let is_task_name = || {
        text.contains(" : ")
            && !text.contains(['"', '\''])
            && !text.split(" : ").any(|piece| ANY_SIGN.is_match(piece))
    };
    let is_long_word = |word: &str| word.len() >= 16;
    (ANY_SIGN.is_match(text) && !is_task_name())
        || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_long_word)
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn credentials_are_masked_once() {
        for (text, expected) in [
            ("redis-cli -h db -a hunter2 ping", "redis-cli -h db -a *** ping"),
            (r#"{"stringData":{"db":"hunter2"}}"#, r#"{"stringData":{***}}"#),
            (
                "dial https://admin:p@ss/w0rd@etcd:2379: refused",
                "dial https://admin:***@etcd:2379: refused",
            ),
            ("login failed password=hunter2, retrying", "login failed password=***, retrying"),
            (r#"body {"db_password": "two words"}"#, r#"body {"db_password": ***}"#),
            (r#"err="{\"token\":\"abc\"}""#, r#"err="{\"token\":***}""#),
            ("Authorization: Basic YWRtaW46eA==", "Authorization: Basic ***"),
            ("join --token abcdef.0123456789abcdef now", "join --token *** now"),
            ("unknown 07401b.f395accd246ae52d.", "unknown ***."),
            ("curl -u admin:hunter2 host", "curl -u admin:*** host"),
            ("docker login -u me -p hunter2 host", "docker login -u me -p *** host"),
            ("az --client-secret hunter2", "az --client-secret ***"),
            (r#"-H "PRIVATE-TOKEN: hunter2""#, r#"-H "PRIVATE-TOKEN: ***""#),
            ("post hooks.slack.com/services/T0/B0/x", "post hooks.slack.com/services/***"),
            ("bad eyJhbGciOi.eyJzdWIiOi.c2ln here", "bad *** here"),
            (
                "GET https://host/blob?sv=2&sig=hunter2 failed",
                "GET https://host/blob?sv=2&sig=*** failed",
            ),
            ("CREATE USER app WITH PASSWORD 'hunter2';", "CREATE USER app WITH PASSWORD '***';"),
            (
                r#"error found in #10 byte of ...|hunter2"}|..."#,
                "error found in #10 byte of ...|***|...",
            ),
            ("IDENTIFIED BY 'hunter2'", "IDENTIFIED BY '***'"),
            (
                r#"EnvVar{Name:"DB_PASSWORD", Value:"hunter2"}"#,
                r#"EnvVar{Name:"DB_PASSWORD", Value:***}"#,
            ),
            ("got map[data:map[db:hunter2]] here", "got map[***] here"),
            (
                r#"Invalid value: core.PodSpec{Args:[]string{"-a", "hunter2"}}: field is immutable"#,
                "Invalid value: core.PodSpec{***}: field is immutable",
            ),
            (
                r#"Invalid value: {"Spec":{"Args":["hunter2"]}}: field is immutable"#,
                "Invalid value: {***}: field is immutable",
            ),
            (r#"core.PodSpec{Labels:nil}, Args:"hunt…"#, "core.PodSpec{***…"),
            ("got &value.valueUnstructured{Value:4815}", "got &value.valueUnstructured{***}"),
            (r#"--set data: key "ter2" has no value"#, r#"--set data: key "***" has no value"#),
            ("invalid literal source hunter2, expected", "invalid literal source ***, expected"),
            ("unknown anchor 'hunter2' referenced", "unknown anchor '***' referenced"),
            (
                r#"parse "postgres://shop:hunter2": invalid port ":hunter2" after host"#,
                r#"parse "***": invalid port "***" after host"#,
            ),
            ("Authorization: hunter2 rejected", "Authorization: *** rejected"),
            ("Secret Access Key: hunter2", "Secret Access Key: ***"),
            ("DB_PASSWORD=hun&ter;2 is wrong", "DB_PASSWORD=*** is wrong"),
            (
                "https://hunter2@host/x?code=hunter2&timeout=5s",
                "https://***@host/x?code=***&timeout=5s",
            ),
            ("client_secret: hunter2", "client_secret: ***"),
            ("DB_PASS=hunter2 AccountKey=aGk=;", "DB_PASS=*** AccountKey=***;"),
            ("x-api-key: hunter2", "x-api-key: ***"),
            ("mysql -uroot -phunter2 shop", "mysql -uroot -p*** shop"),
            (r#"token = "hunter2""#, "token = ***"),
            ("--set db.pass=hunter2", "--set db.pass=***"),
            (
                r#"{"name":"DB_PASSWORD","value":"hunter2"}"#,
                r#"{"name":"DB_PASSWORD","value":***}"#,
            ),
            ("['vault', '--token', 'hunter2']", "['vault', '--token', ***]"),
            ("dial app:hunter2@tcp(mysql:3306)/shop", "dial app:***@tcp(mysql:3306)/shop"),
            ("SECRET_KEY_BASE => `hunter2`", "SECRET_KEY_BASE => ***"),
            ("<password>hunter2</password>", "<password>***</password>"),
            ("Set-Cookie: id=hunter2", "Set-Cookie: ***"),
            ("token: failed with password: swordfish", "token: failed with password: ***"),
            (r#"command "PGPASSWORD=hunter2 psql" failed"#, r#"command "***" failed"#),
            (
                "Command '['vault', 'login', 'hunter2']' returned 2",
                "Command '[vault ***]' returned 2",
            ),
            (
                "Liveness probe failed: command ctl auth hunt…",
                "Liveness probe failed: command ctl ***…",
            ),
            ("+ rabbitmqctl add_user app hunter2", "+ rabbitmqctl ***"),
            ("Command failed: dump -x hunter2", "Command failed: dump ***"),
            ("mongosh -u root -p hunter2: refused", "mongosh -u root -p *** refused"),
            ("near 'requirepass hunter2'", "near 'requirepass ***'"),
            (
                "hook ([sh -c [ -f a ] || b hunter2]) for Container: command 'sh -c [ -f a ] || b hunter2' exited",
                "hook ([sh ***]) for Container: command 'sh ***' exited",
            ),
            ("-----BEGIN PRIVATE KEY----- made up", "-----BEGIN PRIVATE KEY-----***"),
        ] {
            assert_eq!([masked(text), masked(expected)], [expected; 2]);
        }
    }

    #[test]
    fn the_tokens_of_well_known_services_are_masked() {
        for prefix in super::PREFIXES {
            assert_eq!(masked(&format!("bad {prefix}MadeUpMadeUp0123 here")), "bad *** here");
        }
    }

    #[test]
    fn names_and_ordinary_complaints_are_left_alone() {
        for text in [
            "secretgen-controller/secretgen",
            "shop/db-secret: it is not ready",
            "ghcr.io/shop/token:v2",
            "invalid bearer token, token has expired",
            "secret \"db-password\" not found",
            "module.clusterprimary01.aws_eks_cluster.this",
            "registry.example/nova@sha256:0123456789abcdef0123",
            "password : Generate one",
            "ssh://git@host/shop.git?ref=main",
            "at <.Values.database.password>: nil pointer evaluating interface {}.password",
            "cannot be handled as a Secret: json: cannot unmarshal number",
            "command 'helm' was not found in '/usr/bin'",
            "judge only the command's output",
            "Readiness probe failed: command timed out: \"ping\" timed out after 1s",
            "npm_install_dependencies : Fetch",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
