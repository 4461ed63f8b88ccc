//! The product's vocabulary and rules. Nothing here touches the disk.

pub mod agent;
pub mod alias;
pub mod decision;
pub(crate) mod entries;
pub mod error;
pub mod extension;
pub(crate) mod lines;
pub mod name;
pub mod problem;
pub mod root;
pub(crate) mod rules;
pub mod skill;
pub mod switching;

/// Declares structs as they appear on the wire: camelCase, with absent fields left out.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[serde_with::skip_serializing_none]
        #[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Declares enums that appear on the wire, and print, as one word in the given case.
macro_rules! words {
    ($case:literal: $($item:item)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display, strum::EnumIter)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = $case)]
        #[strum(serialize_all = $case)]
        $item
    )*};
}

pub(crate) use {wire, words};
