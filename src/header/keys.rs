//! The keys that skillcar acts on, and the spellings that it takes for them.

use crate::text::spelling::Spelling;

/// A header field, described for completion.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub key: &'static str,
    pub doc: &'static str,
    /// The values to offer; empty when the value is free text.
    pub values: &'static [&'static str],
}

pub const FIELDS: &[Field] = &[
    free(Key::Name, "What follows the slash. Keep it the same as the folder's name."),
    free(Key::Description, "What the skill does and when to use it. The model chooses skills by this text."),
    free(Key::WhenToUse, "More about when the model should choose this skill."),
    free(Key::ArgumentHint, "The arguments to show in completion, such as `\"[file] [format]\"`."),
    free(Key::Arguments, "Names for the arguments, as a list or separated by spaces. Use them as `$name`."),
    free(Key::Paths, "Globs. The model sees the skill only after a matching file is touched."),
    Field {
        values: &["false", "true"],
        ..free(Key::UserInvocable, "`false` leaves the skill to the model.")
    },
    Field {
        values: &["true", "false"],
        ..free(Key::DisableModelInvocation, "`true` leaves the skill to the user.")
    },
];

impl Field {
    /// The field that `typed` spells.
    pub fn named(typed: &str) -> Option<&'static Self> {
        let spelling = Key::parse(typed)?.spelling();
        FIELDS.iter().find(|field| field.key == spelling)
    }
}

const fn free(key: Key, doc: &'static str) -> Field {
    Field { key: key.spelling(), doc, values: &[] }
}

/// A header key that skillcar acts on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Name,
    Description,
    WhenToUse,
    ArgumentHint,
    Arguments,
    AllowedTools,
    Paths,
    UserInvocable,
    ModelInvocable,
    DisableModelInvocation,
}

impl Key {
    /// The key that `typed` stands for, in any case and with any separators.
    pub fn parse(typed: &str) -> Option<Self> {
        const WORDS: [(Spelling, Key); 13] = [
            (Spelling::of("name"), Key::Name),
            (Spelling::of("description"), Key::Description),
            (Spelling::of("whentouse"), Key::WhenToUse),
            (Spelling::of("argumenthint"), Key::ArgumentHint),
            (Spelling::of("arguments"), Key::Arguments),
            (Spelling::of("allowedtools"), Key::AllowedTools),
            (Spelling::of("paths"), Key::Paths),
            (Spelling::of("userinvocable"), Key::UserInvocable),
            (Spelling::of("userinvokable"), Key::UserInvocable),
            (Spelling::of("modelinvocable"), Key::ModelInvocable),
            (Spelling::of("modelinvokable"), Key::ModelInvocable),
            (Spelling::of("disablemodelinvocation"), Key::DisableModelInvocation),
            (Spelling::of("disablemodelinvokation"), Key::DisableModelInvocation),
        ];
        let typed = Spelling::of(typed);
        WORDS.iter().find(|(word, _)| *word == typed).map(|&(_, key)| key)
    }

    /// The key of a line shaped like `key: value`, however it is indented, listed or quoted.
    pub fn of_line(line: &str) -> Option<Self> {
        let (typed, _) = line.split_once(':')?;
        Self::parse(typed.trim_matches(|c: char| c.is_whitespace() || matches!(c, '-' | '"' | '\'')))
    }

    pub const fn spelling(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Description => "description",
            Self::WhenToUse => "when_to_use",
            Self::ArgumentHint => "argument-hint",
            Self::Arguments => "arguments",
            Self::AllowedTools => "allowed-tools",
            Self::Paths => "paths",
            Self::UserInvocable => "user-invocable",
            Self::ModelInvocable => "model-invocable",
            Self::DisableModelInvocation => "disable-model-invocation",
        }
    }

    /// Whether losing this key could offer the skill to someone that it is not meant for.
    pub fn restricts(self) -> bool {
        matches!(
            self,
            Self::Paths | Self::UserInvocable | Self::ModelInvocable | Self::DisableModelInvocation
        )
    }
}
