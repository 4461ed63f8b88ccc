//! The two names of a root: the alias that people read and the aliasId that they type.

use std::path::Path;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::error::{ErrorCode, Result};

const MAX_ALIAS_CHARS: usize = 120;
const MAX_ALIAS_ID_CHARS: usize = 48;
const MAX_GENERATED_CHARS: usize = 32;

/// A display alias as it is stored. An empty one is none.
pub fn display_alias(typed: &str) -> Result<Option<String>> {
    let alias = typed.trim();
    if alias.chars().count() > MAX_ALIAS_CHARS || alias.contains(char::is_control) {
        return Err(ErrorCode::InvalidParams
            .because(format!("alias: use at most {MAX_ALIAS_CHARS} characters, and no control characters")));
    }
    Ok((!alias.is_empty()).then(|| alias.to_owned()))
}

pub fn check_alias_id(alias_id: &str) -> Result<()> {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
    if alias_id.len() <= MAX_ALIAS_ID_CHARS && alias_id.split('-').all(is_word) {
        return Ok(());
    }
    Err(ErrorCode::InvalidAliasId.because(format!(
        "aliasId: use at most {MAX_ALIAS_ID_CHARS} lower-case letters, digits and single hyphens, as in \"web-app\""
    )))
}

/// A free aliasId for a root that was given none.
pub fn generate_alias_id(
    root_id: &str,
    path: &Path,
    alias: Option<&str>,
    is_taken: impl Fn(&str) -> bool,
) -> Result<String> {
    let folder = path.file_name().unwrap_or_default().to_string_lossy();
    let plain = slug(alias.unwrap_or(&folder));
    let suffixed = format!("{plain}-{}", hex::encode(&Sha256::digest(root_id)[..6]));
    [plain, suffixed].into_iter().find(|candidate| !is_taken(candidate)).ok_or_else(|| {
        ErrorCode::AliasIdTaken.because("no free aliasId can be made from this name; give an aliasId")
    })
}

fn slug(name: &str) -> String {
    let folded = name.nfkd().collect::<String>().to_lowercase();
    let words: Vec<_> =
        folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let mut slug = words.join("-");
    slug.truncate(MAX_GENERATED_CHARS);
    match slug.trim_end_matches('-') {
        "" => "root".to_owned(),
        slug => slug.to_owned(),
    }
}

/// What the ids of a root's skills start with. It outlives every change of alias.
pub fn root_id_prefix(origin: &Path, root_id: &str) -> String {
    let origin = origin.as_os_str().as_encoded_bytes();
    let digest = Sha256::new().chain_update(origin).chain_update([0]).chain_update(root_id).finalize();
    format!("mr-{}-", hex::encode(digest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_generated_alias_id_is_valid_and_free(alias in "\\PC{0,60}", clashes in any::<bool>()) {
            let is_taken = |candidate: &str| clashes && candidate == slug(&alias);
            let alias_id = generate_alias_id("id", Path::new("/a"), Some(&alias), is_taken).unwrap();
            prop_assert!(check_alias_id(&alias_id).is_ok());
            prop_assert!(!is_taken(&alias_id));
        }
    }
}
