//! The gateway's access tokens. Each states what it grants and is signed with the gateway's key, so the gateway keeps
//! no list of them, and they stay valid across restarts.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use farfield_shm::os;

use crate::failure::Failure;
use crate::net::limits::MAX_PLAYER_NAME_BYTES;
use crate::net::message::Role;

/// The length of a signature in hexadecimal digits, which is 128 bits.
const SIGNATURE_DIGITS: usize = 32;

/// What a token lets its holder do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub role: Role,
    /// The player that the holder plays as. A token with the role `play` and no player is an invitation.
    pub player: Option<String>,
}

impl Grant {
    /// Returns whether this grant must be exchanged for a [guest](Self::guest)'s.
    pub fn is_invitation(&self) -> bool {
        self.role == Role::Play && self.player.is_none()
    }

    /// Returns a grant to play as a new player with a random name.
    pub fn guest() -> Result<Self, getrandom::Error> {
        Ok(Self { role: Role::Play, player: Some(format!("guest-{:012x}", getrandom::u64()? >> 16)) })
    }

    /// Returns the text that a token signs, which is unique to this grant.
    pub fn label(&self) -> String {
        let role = self.role.name();
        self.player.as_ref().map_or_else(|| role.to_owned(), |player| format!("{role}.{player}"))
    }
}

/// Validates a player's name for use in a token.
pub fn player_name(text: &str) -> Result<String, String> {
    let is_valid = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_valid && (1..=MAX_PLAYER_NAME_BYTES).contains(&text.len()) {
        return Ok(text.to_owned());
    }
    Err(format!("a name in a token is 1 to {MAX_PLAYER_NAME_BYTES} ASCII letters, digits, '-' and '_'"))
}

/// The secret key with which the gateway signs and verifies tokens.
pub struct SigningKey([u8; blake3::KEY_LEN]);

impl SigningKey {
    /// Reads the key from a file. If the file is missing or empty, a new key is written to it first.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let refuse = |problem: &str| Failure::BadInput(format!("can't use the key file {}: {problem}", path.display()));
        let found = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                os::open_private_file(path).and_then(|file| file.metadata())
            }
            found => found,
        };
        let found = found.map_err(|error| refuse(&error.to_string()))?;
        if !found.is_file() {
            return Err(refuse("it isn't a plain file"));
        } else if os::is_world_accessible(&found) {
            return Err(refuse(&format!("anyone could make tokens with it; {}", os::PRIVATE_FILE_HELP)));
        } else if found.len() == 0 {
            write_new_key(path).map_err(|error| refuse(&error.to_string()))?;
        }
        let mut text = Vec::new();
        File::open(path)
            .and_then(|file| file.take(128).read_to_end(&mut text))
            .map_err(|error| refuse(&error.to_string()))?;
        let key = blake3::Hash::from_hex(text.trim_ascii());
        key.map(|key| Self(key.into()))
            .map_err(|_| refuse("it should hold 64 hexadecimal digits; remove it for a new one"))
    }

    /// Returns the signed token for a grant.
    pub fn token(&self, grant: &Grant) -> String {
        let label = grant.label();
        format!("{label}.{}", &blake3::keyed_hash(&self.0, label.as_bytes()).to_hex()[..SIGNATURE_DIGITS])
    }

    /// Verifies a token, and returns its grant if this key signed it.
    pub fn check(&self, token: &str) -> Option<Grant> {
        let label = token.rsplit_once('.')?.0;
        let (role, player) = label.split_once('.').map_or((label, None), |(role, player)| (role, Some(player.into())));
        let grant = Grant { role: Role::ALL.into_iter().find(|known| known.name() == role)?, player };
        // The tokens are compared by their hashes, because `blake3::Hash` compares in constant time.
        (blake3::hash(self.token(&grant).as_bytes()) == blake3::hash(token.as_bytes())).then_some(grant)
    }
}

/// Writes a random key into an empty file. It makes one write, so a kill leaves a whole key or an empty file. If two
/// gateways race, the first key stays.
fn write_new_key(path: &Path) -> io::Result<()> {
    let mut key = [0; blake3::KEY_LEN];
    getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
    let mut file = os::open_private_file(path)?;
    file.lock()?;
    if file.metadata()?.len() == 0 {
        file.write_all(format!("{}\n", blake3::Hash::from(key)).as_bytes())?;
    }
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_token_holds_for_its_own_role_player_and_key_alone() {
        let folder = tempfile::tempdir().unwrap();
        let [key, again, other] =
            ["one", "one", "two"].map(|name| SigningKey::open(&folder.path().join(name)).unwrap());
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
        let [first, second] = [(); 2].map(|()| SigningKey::open(file.path()).unwrap().0);
        assert!(first == second && first != [0; blake3::KEY_LEN]);
    }

    #[test]
    fn a_key_that_anyone_can_read_or_that_is_damaged_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "5c1f").unwrap();
        let problem = || SigningKey::open(file.path()).err().unwrap().to_string();
        assert!(problem().contains("64 hexadecimal digits"));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
        assert!(problem().contains("chmod 600"));
    }
}
