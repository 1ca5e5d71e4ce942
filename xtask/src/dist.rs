//! Packing and installing. The extension is packed here, and the archive in [`archive`].

use std::{
    env::{
        self,
        consts::{ARCH, EXE_SUFFIX, OS},
    },
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};

use crate::{
    archive,
    shell::{self, root},
    smoke, z3,
};

pub fn run(profile: &str, into: &str) -> Result<()> {
    install_packages()?;
    let (program, into) = (shell::build_langlens(profile)?, root().join(into));
    smoke::run(&archive::pack(&program, &package_name()?, &into)?)?;
    smoke::run(&pack(&program, &into)?)
}

pub fn install(editor: &str) -> Result<()> {
    let mut editor = shell::program(editor, "put it on PATH, or name another with --editor")?;
    install_packages()?;
    let cargo_root = ["CARGO_INSTALL_ROOT", "CARGO_HOME"].into_iter().find_map(env::var_os);
    let cargo_root =
        std::path::absolute(cargo_root.context("run this through cargo, which sets CARGO_HOME")?)?;
    let install = ["install", "--locked", "--path", "server/langlens", "--root"];
    shell::run(shell::cargo().args(install).arg(&cargo_root))?;
    let program = cargo_root.join(format!("bin/langlens{EXE_SUFFIX}"));
    if !program.with_file_name(format!("z3{EXE_SUFFIX}")).exists() {
        z3::put_beside(&program)?;
    }
    shell::run(
        editor.arg("--install-extension").arg(pack(&program, &root().join("target/dist"))?).arg("--force"),
    )
}

pub fn npm() -> Result<Command> {
    let mut npm = shell::program("npm", "install Node.js 20 or later")?;
    npm.current_dir(extension());
    Ok(npm)
}

/// Installs the extension's packages, unless those installed are newer than the lock file.
pub fn install_packages() -> Result<()> {
    let modified = |path| extension().join(path).metadata().and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    shell::run(npm()?.args(["ci", "--no-audit", "--no-fund"]))
}

/// Makes a `.vsix` in the folder `into`, with `server` and Z3 inside.
pub fn pack(server: &Path, into: &Path) -> Result<PathBuf> {
    let copy = |from: &Path, to: &str| -> Result<()> {
        let to = extension().join(to);
        fs::create_dir_all(to.with_file_name(""))?;
        Ok(fs::copy(root().join(from), to).map(drop)?)
    };
    archive::put_programs(server, &extension().join("server"))?;
    copy("CHANGELOG.md".as_ref(), "CHANGELOG.md")?;
    for grammar in fs::read_dir(root().join("syntaxes"))? {
        let grammar = grammar?;
        if grammar.file_type()?.is_file() {
            copy(&grammar.path(), &format!("syntaxes/{}", grammar.file_name().display()))?;
        }
    }
    let licence = |name| fs::read_to_string(root().join(name));
    fs::write(extension().join("LICENSE"), [licence("LICENSE-MIT")?, licence("LICENSE-APACHE")?].join("\n"))?;

    let bundled = ["katex/LICENSE", "@dagrejs/dagre/LICENSE", "vscode-languageclient/License.txt"];
    for (package, file) in bundled.iter().filter_map(|path| path.rsplit_once('/')) {
        let name = package.rsplit('/').next().unwrap_or(package);
        copy(&extension().join("node_modules").join(package).join(file), &format!("dist/LICENSE-{name}"))?;
    }

    let platform = platform()?;
    fs::create_dir_all(into)?;
    let vsix = into.join(package_name()? + ".vsix");
    shell::read(npm()?.args(["run", "package", "--", "--target", &platform, "--out"]).arg(&vsix))?;
    Ok(vsix)
}

fn package_name() -> Result<String> {
    Ok(format!("langlens-{}-{}", env!("CARGO_PKG_VERSION"), platform()?))
}

fn extension() -> PathBuf {
    root().join("editors/code")
}

/// VS Code's name for this platform, so that it refuses a `.vsix` whose server could not run.
fn platform() -> Result<String> {
    let system = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    match ARCH {
        "x86_64" => Ok(format!("{system}-x64")),
        "aarch64" => Ok(format!("{system}-arm64")),
        other => bail!("VS Code does not run on {other}"),
    }
}
