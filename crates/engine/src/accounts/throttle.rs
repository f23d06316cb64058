//! Limits on guessing passwords. They are kept in the database, so replicas share them.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use katachi_api::{Error, Result};

use super::folded;
use crate::Engine;
use crate::store::{Db, sql};

const WINDOW: Duration = Duration::from_secs(15 * 60);
/// The tight limit is per network, so that a stranger cannot lock someone out from one address.
const PER_NAME_AND_NETWORK: u64 = 5;
const PER_NETWORK: u64 = 50;
const PER_NAME: u64 = 100;

/// A try at a password, which counts as wrong until it is forgiven.
pub(super) struct Try {
    name_hash: blake3::Hash,
    network: String,
}

impl Engine {
    /// Counts a try before it is checked, so that guesses sent together gain nothing.
    pub(super) async fn admit_try(&self, name: &str, from: IpAddr) -> Result<Try> {
        let this = Try { name_hash: blake3::hash(folded(name).as_bytes()), network: network(from) };
        let now = self.clock.now();
        let mut tx = self.store.write().await?;
        tx.lock("password_tries").await?;
        tx.execute(sql!("DELETE FROM password_tries WHERE at <= :old", old = now - WINDOW)).await?;
        let admitted = tx.execute(sql!(
            "INSERT INTO password_tries (name_hash, network, at) SELECT :name, :network, :now
             FROM (SELECT COUNT(*) FILTER (WHERE name_hash = :name AND network = :network) AS at_both,
                          COUNT(*) FILTER (WHERE network = :network) AS at_network,
                          COUNT(*) FILTER (WHERE name_hash = :name) AS at_name
                   FROM password_tries) AS tries
             WHERE at_both < :per_both AND at_network < :per_network AND at_name < :per_name",
            name = this.name_hash,
            network = this.network,
            now,
            per_both = PER_NAME_AND_NETWORK,
            per_network = PER_NETWORK,
            per_name = PER_NAME,
        ));
        if admitted.await? == 0 {
            return Err(Error::TooManyTries);
        }
        tx.commit().await?;
        Ok(this)
    }
}

impl Try {
    pub(super) async fn forgive(self, db: &mut Db) -> Result<()> {
        let Self { name_hash, network } = self;
        db.execute(sql!(
            "DELETE FROM password_tries WHERE name_hash = :name_hash AND network = :network",
            name_hash,
            network
        ))
        .await
        .map(drop)
    }
}

/// One subscriber has a whole /64 of IPv6 addresses.
fn network(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
    }
}
