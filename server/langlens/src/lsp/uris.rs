//! Between `file:` URIs and paths. The protocol's library mistakes the host of a network path for a drive.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tower_lsp_server::ls_types::Uri;

/// What VS Code escapes, so that it finds a URI of ours equal to its own.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// How paths are spelt. It is a value so that both ways are tested on every system.
#[derive(Clone, Copy, PartialEq)]
enum System {
    Unix,
    Windows,
}

const SYSTEM: System = if cfg!(windows) { System::Windows } else { System::Unix };

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    SYSTEM.path(uri).map(|path| ide::normalize(Path::new(&path)))
}

pub fn file_uri(path: &Path) -> Option<Uri> {
    SYSTEM.uri(&path.to_string_lossy())
}

impl System {
    fn path(self, uri: &Uri) -> Option<String> {
        let path = uri.path().decode().to_string_lossy();
        if !uri.scheme().as_str().eq_ignore_ascii_case("file") || !path.starts_with('/') {
            return None;
        }
        if self == System::Unix {
            return Some(path.into());
        }
        let host = uri.authority().map_or("", |authority| authority.host());
        let host = percent_encoding::percent_decode_str(host).decode_utf8_lossy().to_lowercase();
        let path = match drive(&path[1..]) {
            Some((letter, rest)) => format!("{}:/{rest}", letter.to_ascii_uppercase()),
            None if !host.is_empty() => format!("//{host}{path}"),
            None if path.starts_with("//") => path.into(),
            None => return None,
        };
        Some(path.replace('/', "\\"))
    }

    fn uri(self, path: &str) -> Option<Uri> {
        let host_and_path = match self {
            System::Unix => path.starts_with('/').then(|| path.to_owned())?,
            System::Windows => {
                let path = path.replace('\\', "/");
                let plain = path.strip_prefix("//?/").unwrap_or(&path);
                match drive(plain) {
                    Some((letter, rest)) => format!("/{}:/{rest}", letter.to_ascii_lowercase()),
                    None => path.strip_prefix("//?/UNC/").or(path.strip_prefix("//"))?.to_owned(),
                }
            }
        };
        format!("file://{}", utf8_percent_encode(&host_and_path, ESCAPED)).parse().ok()
    }
}

/// The letter of `c:/a`, and the path from that drive's root.
fn drive(path: &str) -> Option<(char, &str)> {
    let letter = path.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = path[1..].strip_prefix(':')?;
    rest.strip_prefix(['/', '\\']).or(rest.is_empty().then_some(rest)).map(|rest| (letter, rest))
}

#[cfg(test)]
mod tests {
    use super::System::{self, Unix, Windows};

    fn path(system: System, uri: &str) -> Option<String> {
        system.path(&uri.parse().unwrap())
    }

    fn uri(system: System, path: &str) -> Option<String> {
        system.uri(path).map(|uri| uri.as_str().to_owned())
    }

    #[test]
    fn paths_and_the_uris_of_vs_code_go_both_ways() {
        for (system, file, spelt) in [
            (Unix, "/my work/λ#1?.lan", "file:///my%20work/%CE%BB%231%3F.lan"),
            (Unix, r"/c:/a\100%.lan", "file:///c%3A/a%5C100%25.lan"),
            (Windows, r"C:\my work\é.lan", "file:///c%3A/my%20work/%C3%A9.lan"),
            (Windows, r"D:\", "file:///d%3A/"),
            (Windows, r"\\server\share\a b.lan", "file://server/share/a%20b.lan"),
            (Windows, r"\\wsl$\Debian\a.lan", "file://wsl%24/Debian/a.lan"),
        ] {
            assert_eq!(uri(system, file).as_deref(), Some(spelt));
            assert_eq!(path(system, spelt).as_deref(), Some(file));
        }
    }

    #[test]
    fn every_spelling_of_a_windows_file_gives_one_path() {
        for start in ["file:///c%3A/", "file:///C%3a%5C", "file:///C:/", "FILE:/c:/", "file://localhost/c:/"]
        {
            assert_eq!(path(Windows, &format!("{start}a.lan")).as_deref(), Some(r"C:\a.lan"), "{start}");
        }
        for start in ["file://SERVER", "file:////server"] {
            assert_eq!(path(Windows, &format!("{start}/s/a.lan")).as_deref(), Some(r"\\server\s\a.lan"));
        }
    }

    #[test]
    fn a_long_windows_path_loses_its_prefix() {
        assert_eq!(uri(Windows, r"\\?\C:\a.lan"), uri(Windows, r"C:\a.lan"));
        assert_eq!(uri(Windows, r"\\?\UNC\server\s\a.lan"), uri(Windows, r"\\server\s\a.lan"));
    }

    #[test]
    fn what_names_no_file_is_refused() {
        for system in [Unix, Windows] {
            assert_eq!(path(system, "untitled:/c:/a.lan"), None);
            assert_eq!(path(system, "file:a.lan"), None);
            assert_eq!(uri(system, "a.lan"), None);
        }
        assert_eq!(path(Windows, "file:///a.lan"), None);
    }
}
