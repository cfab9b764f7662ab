//! What the core needs from the operating system, behind safe calls. None of it changes an answer.

mod crew;
mod pages;

pub use crew::Crew;
pub use pages::prefer_huge_pages;
