/// The parts of `arn:partition:service:region:account:resource` that the doctor reads.
pub(super) struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.splitn(6, ':').collect::<Vec<_>>()[..] {
            ["arn", partition, service, _region, account, resource] => {
                Some(Self { partition, service, account, resource })
            }
            _ => None,
        }
    }

    pub fn is_role(&self) -> bool {
        self.service == "iam"
            && self.account.len() == 12
            && self.account.bytes().all(|byte| byte.is_ascii_digit())
            && self.resource.strip_prefix("role/").is_some_and(|name| !name.is_empty())
    }
}
