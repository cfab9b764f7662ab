//! A folder of mods.

/// Which of the folders directly inside a folder of mods are sources, in the order that they are added.
///
/// That is byte order, which is the same on every system and in every language. Manifests then reorder them.
pub fn order_mods(mut folders: Vec<String>) -> Vec<String> {
    folders.retain(|name| !name.starts_with('.'));
    folders.sort_unstable();
    folders
}
