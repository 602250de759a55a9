id: list_codes
name: 查门禁码
description: 查看各个门的门禁码
rpc: ListCodes
effect: read
examples: [查门禁码, 门禁码是多少, 看看门禁码]
