//! What a generated reply says.

use fastrand::Rng;

/// The kind of a generated reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// English prose.
    Ascii,
    /// Chinese, Japanese and Korean, with some emoji.
    Cjk,
    /// Source code, in which most tokens need a JSON escape.
    Escapes,
    /// One tool call that writes such code to a file.
    Arguments,
}

const PROSE: &str = " the| of| and| a| to| in| is| that| it| for| with|,|.|,|.|ing|ed|'s| The|\
    .\n\n| stream| buffer| request| because| between| approximately| implementation| which| each|\
    \x20first| value| returns| 20|24| (|)| **|**| memory| however| connection| when| not| can";
const CJK: &str = "的|是|在|我们|一个|数据|模型|可以|，|。|因为|处理|请求|。\n\n|です|ます|して|\
    という|、|データ|ストリーム|日本語|입니다| 그리고| 데이터|를|🙂|🚀";
const CODE: &str = "\n|\n\n|\t|\t\t|\"|\",|\");\n|(\"|\\n|\\\\|\\\"|C:\\|\r\n| {\n|}\n|\":| \"|\
    \u{1b}[0m|\\d+|let| path| =|print";

impl Content {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Ascii, Self::Cjk, Self::Escapes, Self::Arguments];

    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ascii => "ascii",
            Self::Cjk => "cjk",
            Self::Escapes => "escapes",
            Self::Arguments => "arguments",
        }
    }

    /// `count` deltas of one to `most_tokens` tokens each.
    pub(crate) fn deltas(self, count: usize, most_tokens: usize, rng: &mut Rng) -> Vec<String> {
        let vocabulary = match self {
            Self::Ascii => PROSE,
            Self::Cjk => CJK,
            Self::Escapes | Self::Arguments => CODE,
        };
        let tokens: Vec<_> = vocabulary.split('|').collect();
        let delta = |_| -> String {
            (0..rng.usize(1..=most_tokens)).map(|_| tokens[rng.usize(..tokens.len())]).collect()
        };
        let deltas = (0..count).map(delta);
        if self != Self::Arguments {
            return deltas.collect();
        }
        let in_json_string = deltas.map(|delta| {
            let quoted = quote(&delta);
            quoted[1..quoted.len() - 1].to_owned()
        });
        let open = r#"{"path":"src/main.rs","content":""#.to_owned();
        [open].into_iter().chain(in_json_string).chain([r#""}"#.to_owned()]).collect()
    }
}

pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
