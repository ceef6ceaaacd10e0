//! Kubernetes' library for IP addresses.

use std::net::IpAddr;

use super::function::Function;
use super::special::{copy_of, is_not, special_at, text_at, value_of};
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, Special};

pub(super) const TYPE: &str = "net.IP";

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("ip(TEXT)", convert),
    Function::new("isIP(TEXT)", |_, arguments, meter| Ok(Ip::parse(text_at(arguments, 0, meter)?).is_ok().into())),
    Function::new("ip.isCanonical(TEXT)", |_, arguments, meter| {
        let text = text_at(arguments, 0, meter)?;
        Ok((Ip::parse(text)?.0.to_string() == text).into())
    }),
    Function::new("string(VALUE)", |_, arguments, meter| copy_of(&address(arguments)?.to_string(), meter)),
    Function::new("IP.family()", |_, arguments, _| {
        Ok(CelValue::Int(if address(arguments)?.is_ipv4() { 4 } else { 6 }))
    }),
    Function::new("IP.isUnspecified()", |_, arguments, _| Ok(address(arguments)?.is_unspecified().into())),
    Function::new("IP.isLoopback()", |_, arguments, _| Ok(address(arguments)?.is_loopback().into())),
    Function::new("IP.isLinkLocalMulticast()", |_, arguments, _| {
        Ok(is_link_local_multicast(address(arguments)?).into())
    }),
    Function::new("IP.isLinkLocalUnicast()", |_, arguments, _| Ok(is_link_local_unicast(address(arguments)?).into())),
    Function::new("IP.isGlobalUnicast()", |_, arguments, _| Ok(is_global_unicast(address(arguments)?).into())),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ip(pub IpAddr);

impl Special for Ip {
    fn type_name(&self) -> &'static str {
        TYPE
    }

    fn equals(&self, other: &CelValue) -> bool {
        other.as_special() == Some(self)
    }
}

impl Ip {
    /// Like the API server, this refuses a zone, leading zeros in IPv4, and IPv4 that is mapped into IPv6.
    pub fn parse(text: &str) -> Result<Self, Fault> {
        match text.parse::<IpAddr>() {
            Ok(address) if address.to_canonical() == address => Ok(Self(address)),
            Ok(_) => Err(is_not(text, "allowed, since it maps an IPv4 address into IPv6")),
            Err(_) => Err(is_not(text, "an IP address")),
        }
    }
}

/// CEL's conformance cases take `::ffff:c0a8:1` for `192.168.0.1`, where the API server has an error.
/// Only this function follows them, so a rule that first asks `isIP` has the server's verdict.
fn convert(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let text = text_at(arguments, 0, meter)?;
    match text.parse::<IpAddr>() {
        Ok(address) if !text.contains('.') => value_of(Ip(address.to_canonical()), meter),
        _ => value_of(Ip::parse(text)?, meter),
    }
}

fn address(arguments: &[CelValue]) -> Result<IpAddr, Fault> {
    Ok(special_at::<Ip>(arguments, 0)?.0)
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        // The third digit holds flags, and the fourth the scope.
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// As in Go, a private address such as `10.0.0.1` counts as global.
fn is_global_unicast(address: IpAddr) -> bool {
    let is_broadcast = matches!(address, IpAddr::V4(address) if address.is_broadcast());
    let is_local = address.is_loopback() || is_link_local_unicast(address);
    !(is_broadcast || is_local || address.is_unspecified() || address.is_multicast())
}
