# Words of the implementation, which a speaker does not say.
technical: [接口, 调用, 入参, 出参, 返回值, 字段, 函数, 回调, 序列化, 幂等, 微服务, 后端, 数据表, 主键, 枚举, 布尔, 字符串, 数组, 报文, 寄存器]

# An exclusion made of these words alone names nothing.
vague:
  [不适用于, 不适用, 不适合, 不用于, 不要用于, 不能用于, 不要, 不支持, 不处理, 不包括, 请勿, 使用, 用于, 乱用, 本技能,
   其他, 其它, 其余, 别的, 无关, 不相关, 不合适, 任何, 所有, 一切, 一般, 特殊, 复杂, 某些, 情况, 场景, 场合, 用途, 问题,
   操作, 功能, 请求, 内容, 事情, 业务, 技能, 暂无, 无, 等, 的, 或, 和, 与, 在, 下]
