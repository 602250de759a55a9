faults:
  accuracy_fell:
    - "准确率从版本 {release} 起下降（{author} 的 {action}）。"
    - "它改动了 {changed}。与版本 {before} 相比，有 {broken} 句话变错了，例如“{text}”应归 {wanted}，现在归了 {got}。"
    - "用 `skillyard diff {before} {release}` 查看并修正卡片，或者 `skillyard rollback {before}`。"
  never_chosen:
    - "{skill} 从来选不中。"
    - "它的 {count} 条测试句（没有测试句时为例句）没有一条归它，多数归了 {rival}。"
    - "按现场的说法给它补例句，并给 {rival} 加上排除项。如果两者做的是同一件事，停用一个。"
  out_of_reach:
    - "{skill} 从来选不中。"
    - "没有调用方能用它：它或它的某一步受限（{reason}）。"
    - "若非有意如此，请修改卡片、签发带该角色的令牌，或执行 `skillyard skills enable`。"
  unused:
    - "最近 {sentences} 句话里，有 {count} 个技能一次也没被选中：{skills}。"
    - "它们自己的测试句都能命中，所以要么没人需要，要么现场的说法不一样。"
    - "在 `skillyard feedback suggest` 里找找它们的句子，加为例句。"
  close_skills:
    - "最近有 {share:.0%} 的句子需要用户选择。"
    - "{first} 和 {second} 难以区分，共 {count} 次，例如“{text}”。"
    - "给两者各加一条排除项，写明对方的用途；或者在 `skillyard feedback list` 里采纳这些选择，再执行 `skillyard learn`。"
  low_confidence:
    - "最近有 {share:.0%} 的句子需要用户选择。"
    - "问题不在某一对技能：卡片的说法和现场不一样，或者置信度还没按现场校准。"
    - "在 `skillyard feedback list` 里采纳这些选择，再执行 `skillyard learn`。"
  confident_mistakes:
    - "有 {count} 条已标注的句子选错了技能，置信度却不低于 {bound:g}。"
    - "最常见的是 {got} 抢走了应归 {wanted} 的句子，例如“{text}”。"
    - "给 {got} 加排除项，或标注这类句子后执行 `skillyard learn`。如果 {got} 是写操作，修好之前先改成 `irreversible`。"
  reported_mistakes:
    - "用户纠正了 {count} 个高置信度的回答，还没有人审核。"
    - "最近一条是“{text}”，当时归了 {got}。"
    - "用 `skillyard feedback list` 审核，再执行 `skillyard learn`。"
  queue:
    - "队列积压：十分钟内有 {count} 个请求被拒绝或超时，现在有 {depth} 个在排队。"
    - "请求来得比 {queue} 处理得快，每条要 {milliseconds:.0f} 毫秒。"
    - "降低请求量、放宽超时或增加 CPU。使用语言模型时，SKILLYARD_RERANK 应保持 cascade。"
  stale_index:
    - "索引已过期：服务读取之后，{path} 又有改动。"
    - "不一致的文件：{files}。"
    - "执行 `skillyard publish --reload` 或重启，两者都会经过回归门禁。"
  broken_folder:
    - "技能包目录已无法加载，服务将无法再次启动。"
    - "{error}"
    - "请修正该文件。`skillyard export` 可以导出正在服务的卡片。"
  table_file:
    - "实体表 {entity} 的文件没有生效，仍在使用原来的 {count} 行。"
    - "{error}"
    - "修正该文件。保存后服务会自动读取。"
  table_refresh:
    - "实体表 {entity} 刷新失败，仍在使用原来的 {count} 行。"
    - "{error}"
    - "检查该技能及其背后的系统，再执行 `skillyard entities refresh {entity}`。"
  unlearned:
    - "有 {count} 条已采纳的反馈还没有学习。"
    - "它们是在上一次学习之后采纳的。"
    - "执行 `skillyard learn`。"
  not_following:
    - "服务跟不上注册表的变化。"
    - "{error}"
    - "请先排除该故障。路由会继续使用当前版本。"
  traces_lost:
    - "追踪记录正在丢失，已丢 {count} 条。"
    - "{error}"
    - "请腾出磁盘空间，或调低 SKILLYARD_TRACE_LIMIT。路由不受影响。"
  storage:
    - "数据库无法使用。"
    - "{error}"
    - "请检查磁盘。注册表损坏可用 `skillyard restore` 恢复；损坏的 traces.db 可以直接删除。"
  model:
    - "模型不能工作。"
    - "{error}"
    - "检查模型名称或目录以及可用内存，然后重启。`--profile cpu` 不需要 GPU。"
  model_down:
    - "路由照常进行，但没有使用 {url} 上的 {model}。"
    - "连不上它的服务器：{error}。"
    - "启动该服务器，或检查 URL。模型恢复应答后会自动重新启用。"
  model_slow:
    - "路由照常进行，但没有使用 {url} 上的 {model}。"
    - "它的服务器太慢：{error}。"
    - "检查该服务器的负载。如果一直这么慢，调高 SKILLYARD_MODEL_TIMEOUT 并放宽调用方的时限。"
  model_refusing:
    - "路由照常进行，但没有使用 {url} 上的 {model}。"
    - "它的服务器拒绝了调用：{error}。"
    - "401 或 403：检查 SKILLYARD_MODEL_KEY；404：检查 URL 和模型名称。其他情况请看该服务器的日志。"
  model_nonsense:
    - "路由照常进行，但没有使用 {url} 上的 {model}。"
    - "它的回答无法使用：{error}。"
    - "确认该 URL 是兼容 OpenAI 的接口，并且模型是可以关闭思考的对话模型。"
  model_not_filling:
    - "{url} 上的 {model} 参与重排，但不填写参数。"
    - "它没能按 JSON 作答：{error}。"
    - "换用遵守 JSON schema 的服务器；如果是太慢，调高 SKILLYARD_MODEL_TIMEOUT。也可以设置 SKILLYARD_FILL_ARGUMENTS=none。"
  model_unfitted:
    - "{url} 上的 {model} 能应答，但当前版本排序时没有使用它。"
    - "拟合这个版本时它没有应答。没有灰度版本时，运行中的服务器会重新拟合，通过回归门禁后上线。"
    - "启动 `skillyard up`，或等几分钟。如果仍无变化，请看它的日志。"
  model_missed:
    - "{url} 上的 {model} 现在能应答，但最近十分钟有句子没用上它。"
    - "启动以来，它有 {count} 次排序连不上、超时或格式不对，详见日志。"
    - "如果持续出现，检查该服务器的负载，并放宽时限。"
  gpu:
    - "这台机器有 NVIDIA GPU，模型却跑在 CPU 上。"
    - "PyTorch 用不了它，或者显存放不下模型。启动日志里有说明。"
    - "用 `--profile gpu` 启动可看到原因；若是有意如此，请用 `--profile cpu`。"
  executor:
    - "执行器不能工作，所有技能都无法运行。"
    - "{error}"
    - "服务日志里有它最后的输出。修好处理函数或数据目录后，运行中的服务会自动重启它。"
  breaker:
    - "{skill} 的调用正被拒绝。"
    - "它连续失败次数过多，熔断器已打开。"
    - "执行 `skillyard traces search --skill {skill} --outcome failed`，并检查它背后的系统。"
  breaker_half_open:
    - "{skill} 上次失败后还没有成功过。"
    - "它连续失败次数过多，熔断器处于半开状态：下一次调用是试探，再失败就会重新打开。"
    - "执行 `skillyard traces search --skill {skill} --outcome failed`，并检查它背后的系统。成功调用一次，熔断器就会闭合。"
  unreachable:
    - "服务没有应答。"
    - "{error}"
    - "检查地址，确认 `skillyard up` 已就绪，并且两端都启用或都不启用 TLS。"
checks:
  accuracy: 最近几次修改后的准确率
  reach: 每个技能都能选中
  clarifications: 澄清率
  mistakes: 高置信度错误
  queues: 队列
  freshness: 索引与校准
  tables: 实体表
  storage: 注册表与追踪
  models: 模型
  model_url: 远程语言模型
  executor: 执行器与熔断器
no_skill: 无技能
