# Characters of Taiwan and Hong Kong that the conversion to simplified ones leaves.
variants: {著: 着, 妳: 你, 牠: 它, 祂: 他, 衹: 只, 祇: 只, 枱: 台, 敍: 叙, 衞: 卫, 粧: 妆, 糭: 粽, 痺: 痹, 簷: 檐}

# Colloquial forms, and the wording that they stand for.
synonyms:
  咋样: 怎么样
  咋回事: 怎么回事
  咋办: 怎么办
  啥: 什么
  甚么: 什么
  瞅瞅: 看看
  瞅一眼: 看一下
  瞧瞧: 看看
  甭: 不用
  几度: 多少度

# Words that the server's patterns use too. In any pattern, {yes} stands for one of that entry's.
words:
  'yes': '是的?|对的?|没错|好的?|可以|行|需?要'
  'no': '否|不[是对要用行]?|不需要|别'
  please: '(?:麻烦|劳驾)[你您]?|[帮给替]我|帮忙'

# Regular expressions over normalized text: half-width punctuation, lower case, simplified characters.
patterns:
  # What is dropped from 不是A，是B.
  correction:
    - '^(?:不对,)?不是[^,;]+(?:[,;]而?是|而是)(?!不是|否)'
    - '^(?:[哦啊呃哎],?)?(?:(?:不对|不是|不|[说搞弄]?错了|等等|等一下)[,;.!]+)+(?:应该是|我是说|我说的是|是(?!不是|否))?'
    - '^(?:不对|[说搞弄]错了)(?:应该)?是(?!不是|否)|^(?:我是说|我说的是)'
    - '^(?:{yes}|确认|嗯){1,3}[,;.!]*(?:不过|但是?|可是)(?:应该是|是(?!不是|否))?'
  # A value in free words, from its label to the end.
  note:
    - '(?:备注|原因|理由|说明|描述|内容|故障现象|现象)(?::|[是为写](?!什么|不是|否|谁|哪|多少|怎)).*'
  # What stands between two commands.
  connective:
    - '(?:然后呢?|接着|随后)再?'
    - '[,;](?:再(?![见次来不也])|并且|并(?![不没非未])|同时|顺便|另外|最后再?(?=[把给将帮]))'
    - '并且|(?<![合一归兼])并(?=[把将给查]|启动|停[止掉]|关[闭掉]|屏蔽)'
  # What may stand between two commands, and more often does not.
  pause:
    - '(?<!\d),|,(?!\d)|;|、|和|跟|以及|还有'
  # What opens a further command that names nothing of its own.
  continuing:
    - '^(?:再|顺[便手]|另外|还有|同时|接着|并|把它|给它)'
  # A read that is asked for without a question.
  showing:
    - '查|(?<!看)看(?!看[啊哈])|导出|下载|列出|显示|调出|统计|告诉'
  # A request in the form of a question. The group is the request itself.
  polite:
    # The 吗 of 能帮我确认3号机停了吗 belongs to the question inside.
    - '(?![^把将了是]*+[了是].*[吗么])(?:请问,?)?(?:你|您)?(?:能不能|可不可以|能否|可否|可以|方便|能)(?P<request>(?:麻烦|请|帮|给我|替我).*?)[吗么嘛不]?(?<![?.!])[?.!]*'
    - '(?![^把将了是]*+[了是].*[吗么])(?:你|您)?(?:能不能|可不可以|能否|可否|可以|能)(?P<request>.*一下(?![子就把调升降提]).*?)[吗么嘛]?(?<![?.!])[?.!]*'
    # 1500好吗 and 对设备好吗 ask for an opinion.
    - '(?=.*(?:[把将请帮]|麻烦|一下))(?!.*(?:[对更较会]|真的|这样|觉得))(?P<request>.+?),?(?:好吗|好么|好不好)[?.!]*'
    - '(?P<request>(?:麻烦|请(?!问)|帮|给我|替我).+?),?(?:行吗|行不行|可以吗|可不可以|行不)[?.!]*'
  # Words that hold a marker below and are none.
  neutral:
    # 这个别改 and 别处理 hold 个别 and 别处 by chance.
    - '(?<![这那升\d一二三四五六七八九十两几])[级区类个]别|(?<![部十\d])分别|[特识性差辨鉴]别|别[的人名墅]|别处(?![理置])'
    - '不好意思|对不起|不锈钢|不良|不合格|不超过|不低于|不高于|未来|几乎|[这那好十百千]几|那么|这么|等级|等于|预约'
    - '(?:不能?|没)(?:转|动|亮|工作|运行|响应|反应|制冷|出料|出气|行|电|油|料)了|不能(?:启动|开机)了'
    - '不正常|不稳定?|不对劲|没反应|不能用了|未(?:处理|完成|确认|关闭|读)的?|已(?:处理|完成|确认|读)的'
    - '勿扰|免打扰|别忘了|不要忘了|不要忘记|刚[才刚](?:的|那)|然后呢|(?<=[边里我])呢(?=[^,;.!?])|(?<=\ufffc)就?[好行]了|^那?还是(?=[把将先])'
  # 要不要 and 停没停 ask; they do not deny.
  choice_question:
    - '(.{1,2})[不没]\1'
    - '(?:没有?|不)\??$'
  # A question for a fact. It ends where its own command does.
  lookup:
    - '多少|几|哪些|多[久高大长快热]|怎么样\??$'
    - '(?:^|帮我|帮忙|给我|请|麻烦|先|我想|我要)(?:查一?下|查查|查询|查看|看看|看一?下|告诉我|知道|问一?下|问问|解释|介绍|讲讲|说说)'
    - '的(?:原因|步骤|方法|流程|后果|影响|风险)$'
  # Any other question. It may be about the other commands of its sentence too.
  question:
    - '[吗呢?]|[么嘛否]$|没有?$|不$|(.{1,2})[不没]\1'
    - '什么|谁|哪|怎么|怎样|咋|如何|为何|何时|何必|干嘛|难道|是否|能否|可否|有无|请问|还是|对吧|是吧|确定要'
  negated:
    - '别|勿|毋|莫[要把将停开关改调动]|唔好|不要|不用|不必|不准|不许|不得|不能|不可|不需|不想|无需|无须|没必要'
    - '禁止|严禁|先不|暂不|暂时不|暂缓|算了|且慢|慢着'
  # Denials, conditions and suppositions.
  doubtful:
    - '[不没未]|无法|^(?:拒绝|反对|避免|防止)|要么|或者|开玩笑|少[动碰]'
    - '如果|假如|假设|假使|假定|要是|万一|倘若|若(?!干)|一旦|的话|除非|只要|否则|即使|就算|比如|例如'
    # `^(?>.*?X)` tries the first X alone, where a search would read on from every one.
    - '^(?>.*?等).+[再就]|^(?>.*?当(?![前班天日])).+(?<!小)时|的时候|(?<!小)时[就再]|了(?:就|再(?!说))|完[^,;]{0,3}[就再后]|班[前后]|会(?:怎|不会|导致|影响)'
    - '^(?>.*?(?:超过|高于|低于|大于|小于|达到)).+[就再时则]|[高低热满警障常标]时(?![间段长速])|每[次当]|^(?>.*?一[到有]).+(?:就|立[即刻]|马上)|[^,;\d钟时天]之[前后]先'
    - '^(?:取消|撤销|撤回|放弃)(?:停|启动|关|开|修改|调|设|把)'
  # What has happened, or is said or thought to. These count only where nothing is asked.
  report:
    - '已|刚|曾|正在|听说|据说|(?<!再)说(?:[,:过是要了把]|$)|[他她们]说|(?:[老小][\u4e00-\u9fff]|[长工任理管傅导])(?:说|讲)(?!明)|好像|似乎|可能|也许|或许|大概是|估计|考虑|打算|计划把|差点|被|会[把将]'
    - '在想|觉得|认为|建议|应该|(?<![按照据我])要求[把将]|自动[把将]|谢谢[你您]?[把将帮]'
    # A verdict on the action, or a state.
    - '有(?:风险|危险|问题)$|很危险|是[错对]的|[\d转度帕机]会[^议]|[开停关转]着$|(?:目前|当前|现在)[为是在]|[设调改定]的[-\d]'
    - '[改调设]好了|[机停开]了(?:半|\d+|[一两三几]个?)(?:小时|分钟|天)'
    - '[调改设停开关动]过(?![来去])|[到成为]了[-\d一二三四五六七八九十两]|(?:太|有点|有些)[高低快慢大小]了?$'
    # 3号机停了 and 老王把3号机停了 report; 把3号机停了 and 赶紧把3号机停了 command.
    - '^(?!.*(?:赶[紧快]|[先快]|直接|马上|立[即刻]|麻烦))[^把将给帮请]*(?:了[啊呀]?|啦)$'
    - '[^,;_\ufffc](?<![请你您先快去来就那再也要得])(?<![帮给替]我)(?<!麻烦|劳驾|快点|帮忙|赶紧|马上|立刻|立即|现在|直接|顺便|还有|另外|务必|必须)(?:[把将]|给(?!我))[^,;]*了(?!吧)'
    - '(?<![帮给替])我们?[^,;要想]{1,2}(?:了|[把将][^,;]*了(?!吧))|(?<![帮给替其])(?:[他她]们?|有人)[^,;]{0,2}[把将了]'
    - '(?:昨天|昨晚|前天|上周|上次|之前|以前|原来|本来)[^,;的]{0,4}[把将]'
    - '^[^把将给帮请,;]*是[-\d一二三四五六七八九十两][^,;]*$|^是.*的$'
  # What may stand before a skill's own words.
  courtesy:
    - '^(?:请|{please}|我要|我想)+|(?:一下)?[,:]?$'
  # A command's words, when all that follows them is to be passed on.
  dictating:
    - '^(?:[发写贴][^,;的了过]{2,8}说|(?:通知|告诉|提醒)[^,;的了过说单书]{2,6})$'
  # The markers with which a text says how a thing is. The thing comes first.
  state:
    - '(?<=[^,;的了过]{2})(?:不|没有?)(?=[^,;]+$)|(?<=[^,;的了过]{3})了[.!]*$'
  # Words after a command that may be about the command.
  afterthought:
    - '[,;.!].|^[的了过]|的事|算了|取消|撤[回销]|完成|成功|失败|提交|受理|处理|搞定|[好完过]了|已|刚|如果|的话'
    - '不行|来不及|^(?>.*?(?:不[用要必]|别)).*了[吧啊.!]*$|没人|^.{0,2}$|^(?:通知|告诉|提醒).*了[.!]*$'
  # Those that surely are.
  retraction:
    - '^[了过].*了[.!]*$|(?:不[用要必]|不需要|没有?(?:必要|用)|先不|先别|算)了?[吧啊.!]*$'
  affirmative:
    # A 嗯 that trails off is a hesitation, and thanks alone agree to nothing.
    - '^(?!.*[嗯恩][.;]{2})(?:(?>要得|{yes}|确认(?:无误)?|确定|执行|同意|继续|开始|嗯|恩|没有?问题|没毛病|收到|当然|妥了?|[去来做办干]吧|就这样|就这么[办定]|(?:okay|ok|yes)(?![a-z])|\[(?:ok|好的)\]|[👌👍✅🆗✔])(?:[吧啊呀嘞咧哒滴的哈哦喔噢呗 ,;.!~🏻-🏿😊🙂🙏]|[谢多]谢[你您啦了]?|辛苦[你您]?[了啦]?|麻烦[你您]?[了啦])*+)+$'
  # What opens a further request after a yes; what makes it a request; and what may take the yes back.
  besides:
    - '^(?:顺便|顺带|然后|另外|同时|接着|并且|完了|再(?=[把将给帮])),?再?'
  requesting:
    - '^(?:[请把将给帮]|麻烦)|一下'
  qualifying:
    - '先|等|之前|再说|取消|撤|改[成为]|换[成为]'
  # A thing that is given by its number alone, in such a request.
  number_too:
    - '[\d一二三四五六七八九十]{1,4}号(?=也)'
  # What opens another value, in place of an answer.
  second_thoughts:
    - '^(?:那?算了|要不),?(?:还是)?(?=[给改换用])'
  # A change to the things that a command is for. A `verb` must be the command's own, or `wanting`.
  edit:
    - '(?:不对,)?不是(?P<gone>[^,;]{1,30}?)(?:[,;]而?是|而是)(?P<added>[^,;]{1,30}?)[吧啊.!]*'
    - '把?(?P<gone>[^,;]{1,30}?)[换改][成为](?P<added>[^,;]{1,30}?)[吧啊.!]*'
    - '(?:除了|除去|去掉|删掉|删除|拿掉|不要|不含|不包括)(?P<gone>[^;]{1,30}?)(?:以外|之外)?(?:,?(?:其[他它余]|别)的?都?(?P<verb>[^不别,;]{1,2}?))?[了吧啊.!]*'
    - '把?(?P<gone>[^;]{1,30}?),?(?:除外|去掉|删掉|拿掉|就?算了|[先就]?(?:不[用要]?|别)(?P<verb>[^,;了]{1,2}?)??)[了吧啊.!]*'
    - '(?:再?[加带算]上|[再另外还]加|再[来要]|还[有要]|追加|加)(?P<added>[^;]{1,40}?)[吧啊.!]*'
    - '(?P<added>[^;把]{1,30}?)也(?:[加算带]上|一起|(?P<verb>[^不别,;]{1,2}?))[了吧啊.!]*'
  counting:
    - '[\d两俩二三四五六七八九十]|一[号台半]'
  wanting:
    - '^(?:要|是|选|用|照旧|照常|可以)$'
  # Answers to "which one?".
  not_that:
    - '(?:不是|不要|除了)(?P<part>[^,;]{1,20}?)(?:,是?另外?一?[个位台种])?[.!]*'
  all_of_them:
    - '这?(?:(?:[两俩]|(?P<count>[\d三四五六七八九十]{1,2}))[个台位条种]?)?(?:全部?都?|都)(?P<verb>[^不没别,;]{1,2}?)??[掉了吧啊.!]*'
  both:
    - '[两俩]'
  # A yes that may as well be the text that was asked for.
  verdict:
    - '^(?:没有?问题|没毛病)'
  # The answer that carries a stopped command on.
  going_on:
    - '^(?:(?:是的?|对的?|没错|确认|确定|继续|执行|照做|照办|要|1|就?是指令|现在就.)[吧啊,;.!]*)+$'
  negative:
    - '^(?:(?:{no}|先不要?|都不[是对]|错)了?[吧啊,;.!]*|(?:取消|算了)[吧啊,;.!]*)+$'
  # A no that can be no argument's value.
  cancellation:
    - '^(?:不,?)?(?:(?:取消|算了|放弃|不[用要做改弄]了)[吧啊,;.!]*)+$'
    - '^(?:还是)?算了吧?,?我?先?[不别][^,;]{0,6}$|^我?(?:先|暂时)(?:不用?|别)[^,;]{1,3}了[吧啊.!]*$'
  # A no, if its verb is the command's own.
  refusal:
    - '^(?:那|我|还是|先|暂时){0,8}(?:不[用要想必]?|别)(?P<verb>[^,;了]{1,4}?)了?[吧啊.!]*(?:,?(?:算了|谢谢)[吧.!]*)?$'
  # The answer to "did you say a value?".
  none:
    - '^(?:没有?|无|没说)[吧啊.!]*$'
  # Neither an answer nor a no.
  waiting:
    - '^(?:(?:你?先?(?:稍等|等)(?:一?下|一?会儿?)?|[哦噢额唔哈啊]|什么|谢谢|让?我(?:想想|想一下|看看|看一下)|我?还?(?:不知道|不清楚|没想好)|嗯|呃)[吧,;.!?]*)+$'
  # An offer, picked by its place.
  place:
    - '(?:我?要|就|选|选择|是)?第?(?P<place>\d{1,2}|[一二三四五六七八九十]|最后|[前后]者)(?:一?[个项条位台种])?[吧啊.!]*'
  # What stands around a part of an offer's name.
  pointing:
    - '^(?:我[要想]|就|选择|选|是|要)+|(?:那[个项条位台种]|的|吧|啊|[.!]){1,16}$'
  # What stands between the words that describe a thing.
  linking:
    - '那[个位台种]|[的在是做]'
  # Things given only by their numbers and the noun after them, and a number in a thing's name.
  only_numbers:
    - '(?:[是那再只看查]|一下|[改换][成为]?){0,4}(?P<numbers>(?:[\d一二三四五六七八九十]{1,4}(?:号机?)?[和跟、,到至~-]){0,20}[\d一二三四五六七八九十]{1,4})(?P<noun>[^\d一二三四五六七八九十,;]{1,3}?)机?的?[吧啊.!]*'
  number:
    - '[\d一二三四五六七八九十]+'
  # What may stand beside a value in an answer.
  padding:
    - '应该|才对|就[行好可]|好了|可以了|即可|谢谢|麻烦|那个|还是(?=.$)|[那就是的吧啊呀哦嗯请用要选给把改调设置定换成为到在]'
  # What makes the number of an answer the new value, and no change.
  new_value:
    - '[到至为成]|目标'
  # A sentence that leans on the one before it. The group is what is new.
  follow_up:
    - '(?:那么?|还有),?(?P<part>[^,;]{1,16}?)(?:呢|怎么样|如何|\?)\??'
    - '(?P<part>[^,;]{1,16}?)呢\??'
  same_period:
    - '^(?:去|上一?)年度?的?同一?时?期$'
  # Any sentence that goes on from a read, and so keeps its filters.
  leaning:
    - '^(?:那(?![个台些条位])|再|也|还是|[只仅光](?:看|查|要|算|统计|显示)|[换改]|同样|按)|呢\??$|(?:按.{1,6}|也)(?:看|查|分|统计|汇总)'
  # What may stand beside the new value in such a sentence.
  refining:
    - '那么|还是|同样|[帮给]我|我[想要]|查询|一下|统计|汇总|显示|按照|[再也只仅光按看查算来分下呢?]'
  # What lifts a filter: the one whose label is masked, those that say where, or all of them.
  any_value:
    - '(?:全部|所有|不限|不分|任何|不管)的?\ufffc|\ufffc不限'
  everywhere:
    - '全(?:厂|国|省|市|公司|集团|院|校|场|站)|整个(?:工?厂|公司|集团)'
  everything:
    - '(?:全部|所有|整体|总体|总共)(?=的?呢?\??$)|总的(?=呢?\??$)'
  # The label of an argument that says where, or whose.
  place_label:
    - '(?:[间厂区域线组队店站库仓楼栋层室房市省科机泵炉员人]|部门|设备|机台|车辆|工位|工段|网点|公司)(?:名称?|编?号)?$'
  excluding:
    - '以外|之外|除|不含|不包括|不算'
  # A request for the list of skills.
  help:
    - '^(?:帮助|菜单|怎么用|[你您]?都?(?:能|会|可以)(?:帮我)?[做干]?些?(?:什么|啥)|[你您]?有(?:哪些|什么)(?:功能|技能))[呢啊.!?]*$'
  # What turns the pages of a long list.
  next_page:
    - '^(?:[那再请]|看看?|显示|翻到?){0,3}(?:[下后]一?[页批]|翻页|往[下后]翻?|继续看?|接着[说看]|还有(?:呢|吗|么|没有?|什么|哪些)|更多|(?:后面|剩下|其余)的?呢?)[吧啊呢.!?]*$'
  previous_page:
    - '^(?:[那再请]|看看?|显示|[翻回]到?|返回){0,3}(?:[上前]一?页|往[上前回]翻)[吧啊呢.!?]*$'
  last_page:
    - '^(?:[那再请]|看看?|显示|[翻跳]到?){0,3}(?:最后一?页|[末尾]页)[吧啊呢.!?]*$'
  page_number:
    - '(?:[那再请]|看看?|显示|[翻跳回]到?){0,3}第(?P<page>\d{1,5}|[一二三四五六七八九十]{1,3})页[吧啊呢.!?]*'
  page_word:
    - '页'
  likewise:
    - '(?:那么?,?)?(?P<part>[^,;]{1,16}?)也(?:一样|这样|是|照办|[改调设查看来]一?下)[吧啊.!]*'
  pronoun:
    - '(?<!其)它们?|[这那][两几]?台(?:设备|机器)?'
  person:
    - '(?<!其)[他她]|[这那][个位]人'
  several:
    - '[他她它][们俩]|[这那][两几]'
  # What a sentence asks of approvals and jobs. To see what waits for the speaker:
  inbox:
    - '(?<![你他她])(?:需要|要|等着?|待|让|该|归|给|[找请]|得)我们?来?去?(?:审批|审核|批准|批复|签字|审|批|签)(?![准了#])'
    - '(?:需要|等着?|待)我们?(?:处理|确认|同意)|(?:等着|等待|(?<![等期招对])待)(?:审批|审核|批准|批复|审|批|签|办)'
    - '(?:有什么|有哪些|有没有|有几|有多少|有)[^,;]{0,6}?(?:需要|要|等着?|等待|没|未)(?:审批|审核|审|批|签字|签(?![收到订约]))|[未没](?:审批|审|批)的'
    - '我(?:需要|要|得|该)(?:审批|审|批)(?=的|什么|哪)'
  refusing:
    - '驳回|驳了|驳掉|否决|否掉|否了|打回去?|退回去?|拒绝|拒掉|拒(?=了)|不予?(?:批准|同意|通过)|不能批准?|不给批|(?<!批)不批(?!准)'
  stopping:
    - '取消|撤回来?|撤销|撤掉|撤下来?|撤(?=了)|收回|作废|终止|中止|中断|叫停|停止|停掉|停下来?|停(?=了|一下)|^停(?=[吧啊.!]*$)'
  # What would need a message to be sent.
  reminding:
    - '催(?:一?下|一?催|办)|(?:[做跑弄导批]?(?:好|完成?)|批|出来|通过|有结果)了?[之以]?后?就?(?:告诉|通知|提醒|叫|喊|跟)我说?(?:一[声下])?'
  # What came of a request for approval.
  decided:
    - '(?:审批|审核|批准|批|审)(?:得|的)?(?:下来|完|好|过|到哪[儿里]?(?:一?步)?|怎么样|如何|结果|状态|进度|情况|进展|中)(?!#)'
    - '批没批|批不批|[还都]?[没未]有?人?(?:审批|批准|批|审)|(?:审批|审核|审|签字|签|(?<![这那一])批)(?=了[吗么嘛没?])|[过]没过|过(?=了[吗么没])'
  approving:
    - '(?:审批|审核)?通过|批准|核准|同意|放行|(?<![这那哪\d一二两三四五六七八九十几上下本每分整同首的])(?<!我的审)审?批(?=了|吧|一下|掉|第|#)|(?<=可以)批[.!]*$|给[他她它]?过|过(?=了吧)|^[批准]了?[吧.!]*$|(?<![不没])[批准](?=假)'
    - '(?:(?<=第.[个项条笔])|(?<=#))(?:没有?问题|可以|行)(?=[.!]*$)'
  giving_up:
    - '不(?:想|需)?要了|不用了|不(?:用|必|要|需要)?再?(?:做|跑|弄|搞|出|生成|导出?|申请)(?=[^,;]{0,6}了)|别再?(?:做|跑|弄|搞|出|生成|导出?)(?=[^,;]{0,6}了)'
    # With a verb that is taken from its name: 报销不报了.
    - '不(.)了(?:(?<=\1.不.了)|(?<=\1不.了))'
  # How far a job is.
  progress:
    - '进度|进展|百分之(?:几|多少)|还(?:要|得|需要?|有|差|剩)等?(?:多久|多长时间|几分钟|多少)|(?:[做跑弄搞]|进行|生成|处理|完成)到?(?:哪[儿里]?(?:一?步)?|多少)'
    - '(?:[做跑弄搞整算]|生成|导出?|处理|准备)?(?:好|完成|完|出来|结束|搞定|成功|就绪)(?=了?[吗么嘛]|了?没|了\?|了不|(?<=[好完来成束])了吧)(?<![你您]好)'
    - '怎么[这那]么[慢久]|^太慢了|好没好|完没完|(?:什么时候|几点|多久)才?能?(?:[做跑弄]|生成)?(?:好|完成?|出来?|结束)|还?没有?(?:[做跑弄搞]|生成)?(?:好|完成?|出来|结束)|还在(?:跑|做|生成|进行|运行|处理)'
  # The same in words that any read may have.
  standing:
    - '详情|详细(?:信息|内容|情况)|具体内容|怎么样|如何|什么情况|情况|状态|结果|有消息|有信儿?|[有没]有?动静|有回复|下来(?=了[吗么没])|到哪[儿里]?(?:一?步)?|(?<=[\u4e00-\u9fff]{2})呢\??$'
  own_list:
    - '(?:我|查|看|列|哪些|什么|几个|有没有)[^,;]{0,8}?(?=(?:任务|申请单?|审批单?)(?:列表|记录|清单|有哪些|都有什么|在跑)?[吗呢.?]*$)|(?<=任务|申请|审批)(?:列表|记录|清单|都?有哪些)'
  fetching:
    - '下载|打开|再?[发拿]?给我(?=看?看?[吧.!]*$)|再?发我|在哪[儿里]?'
  approval_noun:
    - '审批单?|审核|申请单?'
  job_noun:
    - '(?:后台)?任务'
  approval_word:
    - '批|审|驳|核准|^准$|签字'
  # A verb that may only mean "not now".
  loose_verb:
    - '^(?:不|别|退回|收回|停$|停下)'
  # What ends a command about an approval, and begins its reason.
  reason_start:
    - '(?:(?<!\d),|,(?!\d)|[;:]|因为|(?:理由|原因|意见|备注)[:是为]?)+'
  conditional:
    - '如果|假如|要是|万一|的话|除非|只要|否则|再说|^等|之后|以后|算了|开玩笑'
  listed_place:
    - '(?P<place>第(?:\d{1,2}|[一二三四五六七八九十]{1,3}))[个项条笔单份]?'
    - '(?P<place>最后)一?[个项条笔单份]'
    - '(?<![\da-z.-])(?P<place>\d{1,2})(?=[ 吧.!]*$)'
  latest:
    - '刚[才刚]|最[新近]|上一[个次条笔份]'
  mine:
    - '(?<![帮给替])我'
  tracking_filler:
    - '有没有人|请问|麻烦|帮忙|[帮给替告]诉?我|我们?(?:想知道|想|要)?|查询|查看|[查看问]{1,2}一?下?|列出|显示|一下|谢谢|现在|目前|之前|上次|能不能|可不可以|给[他她]|到底|究竟|已经|正在|是不是|有没有|是否|什么|哪些|多少|几[个条项笔]|东西|事情?|事项|单子|列表|清单|记录|编号|提交|发起|那边|这边|有人|怎么|咋|具体|半天|[这那哪]一?[个条项笔单份次些]?|可以|直接|赶紧|还是|需要|在跑'
    - '[的了吗么嘛呢吧啊呀哦哈啦]'
  # Filler that may also be a part of a skill's name.
  particle:
    - '[请把将没有还都就先掉被它提得是给别不用要能单]'
  # What a question may hold idly, and a decision may not.
  circumstance:
    - '今天|昨天|前天|早上|上午|下午|领导|老板|主管|经理'
  made_today:
    - '今天|今日'
  made_yesterday:
    - '昨天|昨日'
  made_before_noon:
    - '早上|上午'
  made_after_noon:
    - '下午'
  # What makes a decision one about several calls, or about all but one.
  several_calls:
    - '除了|除去|除开|^除|[以之除]外|其[他它余]|剩下|别的|另外?一?[个项条笔]|[前后这那][两二三四五几\d][个项条笔]|全部|全都|所有|一律|倒数'
  # In a reason: what takes the decision back or limits it, and what makes a verb another's.
  wavering:
    - '(?:^|,)(?:[哦啊呃]?不对|不是|不|[说搞弄]错了)(?:,|$)|不过|但是?|可是|想想|再看|先[不别]|等等|等一?下'
  decided_elsewhere:
    - '[没未已被]|不通过|需要?|要先'
  # A request for the table that was just shown, as a file.
  as_a_sheet:
    - '^(?:请|麻烦|{please}|能不?能?|可以|我[想要]|把?(?:这个|它|这张?表格?|结果)){0,4}(?:(?:导出?|下载|转换?|另?存|保存|生成|做|弄)(?:一下)?(?:成|为|到)?|给我|发我|要|有)一?[个份]?(?:excel|xlsx|电子表格|表格)(?:文件|表格?|格式|版)?(?:给我|发我)?[吧吗啊.!?]*$'
    - '^(?:请|麻烦|{please}|把?(?:这个|它|这张?表格?|结果)){0,3}(?:导出来?|下载(?:下来)?)(?:一下)?[吧.!]*$'
  # A question whether something has happened yet.
  asking_after:
    - '了[吗么嘛没?]|没有?[啊呀]?\??$|还[没不]|多久|什么时候'
  # A thing that is handed over, with the word that leads it in.
  handing_over:
    - '(?P<thing>[把将][^,;:把将]{1,24}?)(?=也?再?(?:[用通]过?[^,;]{1,4}?)?(?:转?发|转给|传|寄|邮件|送|上传|分享|提交|抄送|推送|同步|打印|存|归档|告诉|通知|交?给))'
    - '^(?:请|麻烦|帮我|那|再)*(?P<thing>(?:这|那|刚[才刚]|上面|以上|结果)[^,;:把将]{0,10}?|[^,;:把将]{0,6}(?:报表|文件|表格|附件|报告))(?=也?再?(?:帮我)?(?:转?发|转|传|寄|分享|抄送)一?[份下]?[给到])'
    - '(?:转?发送?|上传|打印|分享|归档)(?:一下)?(?P<thing>(?:这|那|刚[才刚]的?|上面的?|结果)[^,;:给到]{0,6}?)(?=[给到]|[.!]*$)'
  # Words that point at the last result, and name nothing.
  last_result:
    - '[这那]一?[个份张些条]?|它|刚[才刚]|上面|以上|上一?个|查(?:询|到|出来?)|生成|结果|文件|附件|表格|数据|内容|信息|消息|excel|[的表]'
  earlier:
    - '刚[才刚]|上面|以上|结果'
  file_noun:
    - '文件|附件|报?表|报告|excel'
  # What brings in a text of the speaker's own.
  own_text:
    - '[:"「]|说[^明]|内容[是为写]'
  body_label:
    - '内容|正文|消息|文本|留言|文字'

# Words for an offer's place. The last is -1.
places: {前者: 1, 后者: -1, 最后: -1}

replies:
  and: '，'
  or: '、'
  between: '；'
  value: '{label} {value}'
  object: '〔{values}〕'
  call: '{skill}（{values}）'
  several: '{call}，共 {count} 项'
  for_target: '{target}：{reply}'
  done: '{skill}：已完成。'
  done_with: '{skill}：{values}。'
  returned: '返回：{values}。'
  empty: '{skill}：没有查到结果。'
  found: '{skill}：'
  heading: '{label}：'
  no_items: 无
  hidden_fields: 另有 {count} 个字段未显示。
  file_lost: 它的文件无法获取：{failure}
  incomplete: 这不是全部结果，系统里还有更多。请缩小范围再查。
  replayed: '{call}此前已经处理过，没有再次执行。当时的结果：{reply}'
  failed: '{call}失败：{failure}'
  unknown: '{call}的结果未知，请人工核实，不要直接重试。原因：{failure}'
  partial: '{call}只完成了一部分：{failure}'
  needs_approval: '{call}已提交审批，尚未执行：等待 {roles} 批准，编号 {id}。可以问“{id}批了吗”，或说“撤回{id}”。'
  running: '{call}正在进行，还没有完成，任务编号 {id}。可以问“{id}好了吗”，或说“取消{id}”。'
  replayed_now: '{call}此前已经提交过，没有再次提交。现在：{reply}'
  ended.refused: '{call}被驳回，未执行（{id}）。'
  ended.expired: '{call}没有人及时审批，已过期，未执行（{id}）。'
  ended.withdrawn: '{call}已撤回，未执行（{id}）。'
  ended.cancelled: '{call}已取消，没有完成（{id}）。'
  with_reason: '{reply}理由：{reason}'
  sized: '{name}（{size}）'
  file: '文件：{name}（{size}，编号 {id}）'
  whole_table: '完整表格（{total} 行）：{name}（{size}，编号 {id}）'
  first_rows: '共 {total} 行，这里是前 {shown} 行。'
  empty_table: '{label}：没有数据。'
  page_of_first: '共 {whole} 条，这里只能翻看前 {total} 条，这是第 {number}/{count} 页。'
  passed_page: '共 {total} 条，以上只是第 {number} 页。'
  next_page: 说“下一页”看更多。
  shadow_mode: '［影子模式：只查询，不做任何更改］'
  shadowed: '未执行。若不是影子模式，会执行：{call}。'
  fault.timeout: '超时未响应（{detail}）'
  fault.crash: '执行中出错（{detail}）'
  fault.contract: '返回的数据不符合约定，未采用（{detail}）'
  fault.circuit_open: '该技能近期连续失败，已暂停调用（{detail}）'
  fault.unreachable: '连不上对方系统，或对方暂不受理（{detail}）'
  fault.answer_lost: '请求已发出，没有收到答复（{detail}）'
  fault.interrupted: 它还没有结束，执行器就停止了
  fault.moved: '当前值已经变了（{detail}）'
  fault.unverified: '无法核对当前值，所以没有改（{detail}）'
  fault.removed: '其中的对象已不在名录里，所以没有执行'
  fault.refused: '审批人驳回了（{detail}）'
  fault.expired: 没有人及时审批
  fault.cancelled: 已取消
  change.from_to: '从 {old} 改为 {new}'
  change.moved: '{call}未执行：{values}。请重新下指令。'
  change.now: '{label}刚才是 {old}，现在已是 {now}'
  change.unclear: '“{words}”算不出确切的{label}，请直接说目标值{expected}'
  change.no_amount: '“{words}”没说改多少，请说“调到”加{label}的目标值{expected}'
  change.no_amount_read: '“{words}”没说改多少，请说“调到”加{label}的目标值{expected}，或“调高”、“调低”加变化量'
  change.no_read: '“{words}”要先知道当前{label}，这里查不到，请直接说目标值{expected}'
  change.not_read: '“{words}”要先查当前{label}，只作判断时不查，请直接说目标值{expected}'
  change.failed: '“{words}”要先知道当前{label}，但没有查到（{failure}），请直接说目标值{expected}'
  change.unfit: '{label}现在是 {old}，“{words}”后是 {new}，不能这样设，请直接说目标值{expected}'
  change.either: '“{actual}”可能是把{label}调到 {actual}，也可能是在当前值上增减 {actual}。要调到它，请说“调到{actual}”；否则请说“调到”加目标值'
  change.either_read: '“{actual}”可能是把{label}调到 {actual}，也可能是在当前值上增减 {actual}。请说“调到{actual}”、“调高{actual}”或“调低{actual}”'
  fallback: '{call}失败：{failure}。以下是备用技能“{skill}”的结果：'
  flow: '{call}，依次{steps}'
  then: ' → '
  flow_stopped: '{call}没有完成。各步情况：'
  plan: '{call}，计划如下，均未执行：'
  start_plan: '要按此开始吗？'
  suggestion: '要接着{call}吗？'
  unbound: '{call}：该技能没有绑定实现，未执行任何操作。'
  waiting: '随后：{text}'
  dropped: '已放下，未执行：{text}'
  standing: '刚才的{call}已经发出，不会自动撤销。'
  not_run: '未执行：{text}'
  decided: '{call}：未执行。'
  confirm: '即将执行：{call}。确认吗？'
  confirm_for_approval: '即将提交审批：{call}。{roles} 批准后才会执行。确认吗？'
  cancelled: '已取消，未执行：{text}'
  lapsed: '等得太久，已过期，未执行：{text}。请重新下指令。'
  too_late: '指令已经发出，无法取消或更改：{text}'
  too_late_open: '指令已经发出，没有撤销也没有更改：{text}'
  not_withdrawn: '撤回没有成功，也无法确定是否执行过：{text}。请稍后再说一次“取消”。'
  would_end: '只作判断，没有撤回：{text}'
  mark.context: '［沿用上文］'
  mark.model: '［模型推断］'
  mark.result: '［上一个结果］'
  mark.rows: '［上一个结果，{count} 行］'
  no_file: 刚才没有得到文件或表格，请先查询或生成
  other_file: '上一个结果的文件是 {names}，不像是您说的那个。如果就是它，请用“这个”再说一遍'
  no_bytes: '{label}是二进制数据，不能用一句话给出'
  no_text: '刚才没有可以转发的结果，请直接说{label}'
  withheld_text: '上一个结果含有敏感内容或太长，不能作为文字转发，请直接说{label}'
  not_allowed: '{label}“{actual}”不在您的权限范围内{allowed}'
  own_value_needed: '{label}须在您的权限范围内{allowed}'
  own_values: '（您可以用：{values}）'
  clarify: '没有把握，未执行。您是想：{offers}？'
  clarify_not_a_command: '这句话听起来不是指令，所以没有做任何更改。如需“{skill}”，请直接下指令。'
  obstacle.unknown_words: '没有执行：“{skill}”管不到“{words}”，照做可能不是您要的。请换个说法。'
  obstacle.unused_value: '没有执行：“{skill}”用不上“{words}”。'
  obstacle.undoing: '没有执行：“{words}”像是要撤销，而“{skill}”不能撤销什么。请到原来的系统里办理。'
  obstacle.delegation: '没有执行：“{words}”像是要转告、提醒或代写，我做不了。如需“{skill}”，请直接下指令。'
  obstacle.condition: '没有执行：“{words}”像是要等到以后或看条件，而“{skill}”只能现在执行。请到时再说。'
  obstacle.no_request: '这句话听起来不是指令，所以没有做任何更改。如需“{skill}”，请直接下指令。'
  known_values: '{label}有：{values}。'
  going_on: '如果现在就要“{skill}”，请回答“继续”。'
  going_on_without: '回答“继续”则不管“{words}”，现在就“{skill}”。'
  offer: '{number}. {skill}'
  reject: '没有能处理这句话的技能，未执行任何操作。'
  unheard: '没听明白这句话。'
  unheard_option: '没听出是哪一个。请说“第1个”这样的序号，或说出它与别的有什么不同。'
  carried: '（沿用上文：{values}）'
  page: '共 {total} 条，这是第 {number}/{count} 页。说“下一页”看更多。'
  last_page: '共 {total} 条，这是第 {number}/{count} 页，没有更多了。'
  past_the_end: '没有更多了：共 {total} 条，{count} 页。'
  nothing_asked: '现在没有等您回答的问题。'
  nothing_to_page: '没有更多可显示的了：现在没有可以翻页的列表。'
  negation: '好的，不执行。'
  ask_argument: '{call}未执行：{problems}。'
  missing: '请说明{label}{expected}'
  wrong_type: '{label}不能是 {actual}{expected}'
  out_of_range: '{label} {actual} 超出范围{expected}'
  unknown_choice: '没有“{actual}”这个{label}{expected}'
  unknown_field: '这个技能用不上“{actual}”'
  ambiguous: '{label}不止一个（{actual}），请只说一个'
  which_one: '“{actual}”不止一个，请说是第几个：{options}'
  this_one: '“{actual}”不是全称，如果是指这个，请回答序号：{options}'
  too_many: '“{actual}”包含的{label}太多，一次最多 20 个，请分批说'
  cannot_exclude: '{label}只能指定一个，不能排除“{actual}”，请说要哪一个{expected}'
  inexact: '从“{actual}”得不出确切的{label}，请换个说法{expected}'
  of_item: '{item}的{label}'
  unconverted: '从“{actual}”算不出{label}：它没有登记这种包装，或者数不确切。请换个单位，或说确切的数{expected}'
  unused: '这个技能用不上“{actual}”，请去掉它或换个说法'
  doubtful: '{label}是“{actual}”吗？是请回答“是”，否则请直接说{label}'
  doubtful_absence: '不确定您是否说了{label}。请直接说{label}，没有则回答“继续”'
  only_a_part: '“{actual}”像是只改了一部分，请说出完整的{label}'
  expected: '（{expected}）'
  range: '{low} 到 {high}'
  minimum: '不低于 {low}'
  maximum: '不高于 {high}'
  verb.approve: 批准
  verb.refuse: 驳回
  verb.cancel: 取消
  verb.withdraw: 撤回
  state.waiting: 等待审批
  state.refused: 已驳回
  state.withdrawn: 已撤回
  state.expired: 已过期
  state.running: 进行中
  state.done: 已完成
  state.failed: 执行失败
  state.partial: 只完成了一部分
  state.unknown: 结果未知
  state.cancelled: 已取消
  tracking.item: '{id} {call}：{state}'
  tracking.asked_by: '{caller} 申请的{call}'
  tracking.hidden: '［未显示的敏感参数：{labels}］'
  tracking.because: '{call}，理由：{reason}'
  tracking.inbox: '有 {count} 项等您审批：'
  tracking.after_inbox: 可以说“批准第1个”，或“驳回第1个”加理由。
  tracking.several: 不止一项：
  tracking.after_several: 说“第1个”这样的序号可以看详情。
  tracking.which: '不止一项，还没有{verb}：'
  tracking.after_which: 请说是第几个。
  tracking.no_match: 没有找到与这句话相符的，未做任何更改。现在有：
  tracking.after_no_match: 如果是其中一项，请带上序号再说一遍。
  tracking.unclear: 一次只能处理说清了的一项，所以未做任何更改。现在有：
  tracking.after_unclear: 请带上序号，一项一项地说。
  tracking.no_notice: 我不能催办，也不会主动通知，只能查现在的状态。
  tracking.more: '这里只列出最新的 {count} 项。'
  tracking.no_inbox: 没有等您审批的申请。
  tracking.no_such_inbox: 等您审批的申请里没有这一项。
  tracking.none: 没有找到您的任务或申请。
  tracking.no_approvals: 没有找到您提交的审批申请。
  tracking.none_of: '没有找到您的“{skill}”任务或申请，也没有新建。'
  tracking.unknown_id: '没有找到 {id}，未做任何更改。请核对编号。'
  tracking.no_such_place: '刚才的列表只有 {count} 项，未做任何更改。'
  tracking.confirm_approval: '即将批准 {id}：{call}。批准后立即执行。确认吗？'
  tracking.confirm: '即将{verb} {id}：{call}。确认吗？'
  tracking.unconfirmed: '没有得到确认，所以没有{verb} {id}。'
  tracking.not_undone: 刚才那一项没有撤销：
  tracking.left: 好的，这次不做任何更改。
  tracking.lapsed: 那个问题已经失效，这次没有做任何更改。
  tracking.waits: '{id}：{call}，尚未执行，等待 {roles} 批准。'
  tracking.refused: '{call}被 {approver} 驳回，未执行（{id}）。'
  tracking.approved: '{id} 已由 {approver} 批准：{call}。'
  tracking.approved_by: '{id} 已由 {approver} 批准。'
  tracking.under_way: 正在执行，还没有结果。
  tracking.carried_out: 已执行完成。
  tracking.finished: '{call}已完成（{id}）。'
  tracking.so_far: '进度：{progress}'
  tracking.stopping: 已请求取消，但它还没有停下，仍可能完成。
  tracking.already: '{id} 此前已经处理过，这次没有做任何更改。'
  tracking.ended: '{id} 已经结束，无法再取消。'
  tracking.own: '{id} 是您自己的申请，不能由您{verb}。'
  tracking.not_yours: '{id} 不是您的申请，不能由您{verb}。'
  tracking.may_not: '您无权{verb} {id}，未做任何更改。'
  tracking.no_approval: '{id} 是任务，不是等待审批的申请。'
  tracking.failed: '这次没能{verb} {id}：{why}'
  tracking.unchecked: '这次没有撤销刚才的 {id}，也没查到它的状态。请稍后问“{id}怎么样了”。'
  tracking.unsure: '无法确定{verb} {id} 是否成功。请稍后问“{id}怎么样了”。'
  tracking.shadowed: 影子模式下不批准也不驳回，未做任何更改。
  tracking.undecided: 只作判断：这句话说的是审批或任务，没有查询，也没有更改。
  'yes': 是
  'no': 否
  until: ' 至 '
  about: '{thing}{topic}'
  capabilities: '我会 {count} 项技能：'
  group: '{group}：{names}'
  no_group: 技能
  nothing_to_explain: '还没有可以解释的指令。'
  explanation: '关于“{text}”：{parts}。'
  ranking: '候选依次是{ranked}，对第一项的把握是 {confidence}'
  because: '{reason}，所以{decision}'
  decision.execute: 直接执行
  decision.execute_logged: 执行并留下记录
  decision.confirm: 先请您确认
  decision.clarify: 没有执行，请您说清楚
  decision.ask_argument: 请您补充
  decision.reject: 没有执行
  reason.confidence: 按把握的大小和技能的影响来定
  reason.tie: 前两项难分高下
  reason.arguments: 参数不全或不对
  reason.question: 这是提问，不能引起更改
  reason.negation: 您说了不要
  reason.not_a_command: 这句话不像指令
  reason.cancelled: 您取消了
  reason.chosen: 技能是您选的
  reason.amended: 您补充或更正了参数
  reason.inferred: 有参数是推断的
  reason.unfamiliar: 不能肯定整句话都是这条指令
  reason.targets: 这条指令会更改多个对象
  reason.page: 您要看另一页
  reason.unexplained: 有些话可能改变指令的意思
  reason.reading: 这句话的用词和参数与它相符
  reason.suggested: 这是上一个结果的建议
  reason.lapsed: 回答时已过期
  reason.too_late: 指令已经发出
  reason.not_withdrawn: 撤回没有成功
  reason.tracking: 这句话说的是审批或任务
  reason.not_allowed: 有参数不在您的权限范围内
  origin.result: '{label}是上一个结果'
  origin.said: '{label}来自“{words}”'
  origin.default: '{label}用了默认值'
  origin.model: '{label}由模型从“{words}”推断'
  origin.implied: '{label}由模型从整句话推断'
  origin.context: '{label}沿用上文'
  origin.change: '{label}由当前值和“{words}”算出'
  origin.suggested: '{label}来自上一个结果'
  unit.celsius: '°C'
  unit.fahrenheit: '°F'
  unit.percent: '%'
  unit.rpm: ' 转/分'
  unit.second: ' 秒'
  unit.minute: ' 分钟'
  unit.hour: ' 小时'
  unit.day: ' 天'
  unit.yuan: ' 元'
  unit.fen: ' 分'
  unit.dollar: ' 美元'
  unit.kilogram: ' 千克'
  unit.tonne: ' 吨'
  unit.millimetre: ' 毫米'
  unit.metre: ' 米'
  unit.box: ' 箱'
  unit.piece: ' 个'
  unit.kilopascal: ' kPa'
