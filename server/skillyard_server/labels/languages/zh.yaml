# Headers of a labelled table's columns.
text_headers: [文本, 句子, 语句, 问题, 问法, 说法, 话术, 语料, 指令, 输入, 内容, 用户输入, 用户问题, 用户说法]
skill_headers: [技能, 技能id, 技能编号, 技能名, 技能名称, 期望技能, 预期技能, 正确技能, 标签, 标注, 意图, 工具]
argument_headers: [参数, 正确参数, 期望参数, 槽位]

# A cell of a true-or-false argument.
"yes": [是, 真, 对, 开]
"no": [否, 假, 不, 关]
