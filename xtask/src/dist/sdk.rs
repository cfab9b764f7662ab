//! The C SDK. Its pkg-config and CMake files find the rest by their own place, so it can be moved.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Build, VERSION, pack_for_platform};
use crate::platform::{MSVC, System};
use crate::shell::copy;

pub fn pack(build: &Build, folder: &Path) -> Result<PathBuf> {
    let platform = build.platform;
    let shared_folder = if platform.system == System::Windows { "bin" } else { "lib" };
    pack_for_platform("keel-sdk", build, folder, |root| {
        copy("include", root.join("include"))?;
        build.copy_to(&build.main_file(), &root.join(shared_folder))?;
        for file in platform.import_library().into_iter().chain([platform.static_library()]) {
            build.copy_to(file, &root.join("lib"))?;
        }

        let cmake = root.join("lib/cmake/keel");
        copy("cmake/keel-targets.cmake", cmake.join("keel-targets.cmake"))?;
        for name in ["keel-config.cmake", "keel-config-version.cmake"] {
            let template = std::fs::read_to_string(format!("cmake/{name}.in"))?;
            std::fs::write(
                cmake.join(name),
                template.replace("@VERSION@", VERSION).replace("@TARGET@", platform.triple),
            )?;
        }

        if platform != MSVC {
            // Given `-lkeel`, a linker takes the shared library even after `pkg-config --static`.
            let whole = format!("${{prefix}}/lib/{} {}", platform.static_library(), platform.system_libraries());
            std::fs::create_dir_all(root.join("lib/pkgconfig"))?;
            for (name, libraries) in [("keel", "-L${prefix}/lib -lkeel"), ("keel-static", &whole)] {
                std::fs::write(root.join(format!("lib/pkgconfig/{name}.pc")), pkg_config(name, libraries))?;
            }
        }
        Ok(())
    })
}

fn pkg_config(name: &str, libraries: &str) -> String {
    format!(
        "prefix=${{pcfiledir}}/../..\nlibdir=${{prefix}}/lib\n\nName: {name}\n\
         Description: The simulation back end for data-driven games\nVersion: {VERSION}\n\
         Cflags: -I${{prefix}}/include\nLibs: {libraries}\n"
    )
}
