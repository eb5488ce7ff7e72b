//! Tokens. Each spells out what it grants and is signed with the gateway's key, so there is no list of
//! them to keep, and they hold through restarts.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crate::net::Failure;
use crate::net::limits::MAX_PLAYER_NAME_BYTES;
use crate::net::message::Role;

/// Hexadecimal digits of signature: 128 bits.
const SIGNATURE_DIGITS: usize = 32;

/// What a token lets its holder do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub role: Role,
    /// The one player that it plays as. A token to play that has none is an invitation.
    pub player: Option<String>,
}

impl Grant {
    /// Whether it is to be exchanged for a [guest](Self::guest)'s.
    pub fn is_invitation(&self) -> bool {
        self.role == Role::Play && self.player.is_none()
    }

    /// For a new player.
    pub fn guest() -> Result<Self, getrandom::Error> {
        Ok(Self { role: Role::Play, player: Some(format!("guest-{:012x}", getrandom::u64()? >> 16)) })
    }

    /// Tells it apart from every other grant.
    pub fn label(&self) -> String {
        let role = self.role.name();
        self.player.as_ref().map_or_else(|| role.to_owned(), |player| format!("{role}.{player}"))
    }
}

pub fn player_name(text: &str) -> Result<String, String> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain && (1..=MAX_PLAYER_NAME_BYTES).contains(&text.len()) {
        return Ok(text.to_owned());
    }
    Err(format!("a name in a token is 1 to {MAX_PLAYER_NAME_BYTES} ASCII letters, digits, '-' and '_'"))
}

pub struct Key([u8; blake3::KEY_LEN]);

impl Key {
    /// Reads the key in a file, which first gets one if it is missing or empty.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let refuse = |problem: &str| Failure::BadInput(format!("can't use the key file {}: {problem}", path.display()));
        let found = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => open_to_write(path).and_then(|file| file.metadata()),
            found => found,
        };
        let found = found.map_err(|error| refuse(&error.to_string()))?;
        if !found.is_file() {
            return Err(refuse("it isn't a plain file"));
        } else if found.permissions().mode() & 0o007 != 0 {
            return Err(refuse("anyone could make tokens with it; run chmod 600 on it"));
        } else if found.len() == 0 {
            fill(path).map_err(|error| refuse(&error.to_string()))?;
        }
        let mut text = Vec::new();
        File::open(path)
            .and_then(|file| file.take(128).read_to_end(&mut text))
            .map_err(|error| refuse(&error.to_string()))?;
        let key = blake3::Hash::from_hex(text.trim_ascii());
        key.map(|key| Self(key.into()))
            .map_err(|_| refuse("it should hold 64 hexadecimal digits; remove it for a new one"))
    }

    pub fn token(&self, grant: &Grant) -> String {
        let label = grant.label();
        format!("{label}.{}", &blake3::keyed_hash(&self.0, label.as_bytes()).to_hex()[..SIGNATURE_DIGITS])
    }

    /// What a token grants, if this key made it.
    pub fn check(&self, token: &str) -> Option<Grant> {
        let label = token.rsplit_once('.')?.0;
        let (role, player) = label.split_once('.').map_or((label, None), |(role, player)| (role, Some(player.into())));
        let grant = Grant { role: Role::ALL.into_iter().find(|known| known.name() == role)?, player };
        // Hashes compare in constant time.
        (blake3::hash(self.token(&grant).as_bytes()) == blake3::hash(token.as_bytes())).then_some(grant)
    }
}

fn open_to_write(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).mode(0o600).open(path)
}

/// In one write, so a kill leaves a whole key or an empty file. If two gateways race, one key wins.
fn fill(path: &Path) -> io::Result<()> {
    let mut key = [0; blake3::KEY_LEN];
    getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
    let mut file = open_to_write(path)?;
    file.lock()?;
    if file.metadata()?.len() == 0 {
        file.write_all(format!("{}\n", blake3::Hash::from(key)).as_bytes())?;
    }
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_holds_for_its_own_role_player_and_key_alone() {
        let folder = tempfile::tempdir().unwrap();
        let [key, again, other] = ["one", "one", "two"].map(|name| Key::open(&folder.path().join(name)).unwrap());
        let grant = Grant { role: Role::Play, player: Some("ada".into()) };
        let token = key.token(&grant);
        assert_eq!((again.check(&token), other.check(&token)), (Some(grant), None));
        for (from, to) in [("play", "administer"), (".ada.", ".bob."), (".ada.", "."), (&token[9..], "")] {
            assert_eq!(key.check(&token.replace(from, to)), None);
        }
    }

    #[test]
    fn the_empty_file_that_a_kill_may_leave_gets_a_key_and_keeps_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let [first, second] = [(); 2].map(|()| Key::open(file.path()).unwrap().0);
        assert!(first == second && first != [0; blake3::KEY_LEN]);
    }

    #[test]
    fn a_key_that_anyone_can_read_or_that_is_damaged_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "5c1f").unwrap();
        let problem = || Key::open(file.path()).err().unwrap().to_string();
        assert!(problem().contains("64 hexadecimal digits"));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
        assert!(problem().contains("chmod 600"));
    }
}
