//! What to tell a person about a name: why its skill can or cannot be used, and what they may have meant.

mod causes;
mod near_names;
mod refusal;

pub use self::causes::describe;
pub use self::near_names::{suggestions, suggestions_among};
pub use self::refusal::refusal_to_load;
