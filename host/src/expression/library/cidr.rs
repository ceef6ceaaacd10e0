//! Kubernetes' library for ranges of IP addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::function::Function;
use super::ip::Ip;
use super::special::{copy_of, is_not, special_at, text_at, value_of};
use crate::expression::fault::Fault;
use crate::expression::value::{CelValue, Special};

pub(super) const TYPE: &str = "net.CIDR";

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("cidr(TEXT)", |_, arguments, meter| value_of(Cidr::parse(text_at(arguments, 0, meter)?)?, meter)),
    Function::new("isCIDR(TEXT)", |_, arguments, meter| Ok(Cidr::parse(text_at(arguments, 0, meter)?).is_ok().into())),
    Function::new("string(VALUE)", |_, arguments, meter| {
        let Cidr { address, length } = range(arguments)?;
        copy_of(&format!("{address}/{length}"), meter)
    }),
    Function::new("CIDR.containsIP(IP)", |_, arguments, meter| {
        let range = range(arguments)?;
        let Ip(address) = match arguments[1].as_special() {
            Some(ip) => *ip,
            None => Ip::parse(text_at(arguments, 1, meter)?)?,
        };
        Ok(range.contains(address).into())
    }),
    Function::new("CIDR.containsCIDR(CIDR)", |_, arguments, meter| {
        let outer = range(arguments)?;
        let inner = match arguments[1].as_special() {
            Some(inner) => *inner,
            None => Cidr::parse(text_at(arguments, 1, meter)?)?,
        };
        Ok((outer.length <= inner.length && outer.contains(inner.address)).into())
    }),
    Function::new("CIDR.ip()", |_, arguments, meter| value_of(Ip(range(arguments)?.address), meter)),
    Function::new("CIDR.masked()", |_, arguments, meter| value_of(range(arguments)?.masked(), meter)),
    Function::new("CIDR.isMask()", |_, arguments, _| Ok((range(arguments)? == range(arguments)?.masked()).into())),
    Function::new("CIDR.prefixLength()", |_, arguments, _| Ok(CelValue::Int(range(arguments)?.length.into()))),
];

/// The address keeps the bits that were written after its prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Cidr {
    address: IpAddr,
    length: u32,
}

impl Special for Cidr {
    fn type_name(&self) -> &'static str {
        TYPE
    }

    fn equals(&self, other: &CelValue) -> bool {
        other.as_special() == Some(self)
    }
}

impl Cidr {
    fn parse(text: &str) -> Result<Self, Fault> {
        if let Some((address, digits)) = text.split_once('/')
            && let Ok(Ip(address)) = Ip::parse(address)
            && let Ok(length) = digits.parse::<u32>()
            && length.to_string() == digits
            && length <= if address.is_ipv4() { Ipv4Addr::BITS } else { Ipv6Addr::BITS }
        {
            return Ok(Self { address, length });
        }
        Err(is_not(text, "a range of addresses, such as `10.0.0.0/8`"))
    }

    /// The same range, with zeros after its prefix.
    fn masked(self) -> Self {
        let address = match self.address {
            IpAddr::V4(address) => {
                let rest = u32::MAX.unbounded_shr(self.length);
                Ipv4Addr::from_bits(address.to_bits() & !rest).into()
            }
            IpAddr::V6(address) => {
                let rest = u128::MAX.unbounded_shr(self.length);
                Ipv6Addr::from_bits(address.to_bits() & !rest).into()
            }
        };
        Self { address, ..self }
    }

    /// An address of the other family is never inside.
    fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}

fn range(arguments: &[CelValue]) -> Result<Cidr, Fault> {
    special_at(arguments, 0).copied()
}
