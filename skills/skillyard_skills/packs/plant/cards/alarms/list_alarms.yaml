id: list_alarms
name: 查询告警
group: alarms
rpc: ListAlarms
effect: read
description: 查询一台设备还没有确认的告警
examples:
  - 3号机有什么告警
  - 12号机报警了吗
  - 查A-01的告警记录
  - 看一下2号空压机有哪些报警
  - does M-03 have any alarms
exclusions:
  - 不适用于屏蔽或确认告警
replies:
  zh:
    done: "{{ device }}的未确认告警：{% for a in alarms %}{{ a.number }}号，{{ '温度' if a.quantity == 'temperature' else '压力' }} {{ a.reading }} 超过阈值 {{ a.limit }}{{ '。' if loop.last else '；' }}{% endfor %}"
    empty: '{{ device }}没有未确认的告警。'
  en:
    name: List a device's alarms
    done: "Open alarms of {{ device }}: {% for a in alarms %}no. {{ a.number }}, {{ a.quantity }} {{ a.reading }} above the limit of {{ a.limit }}{{ '.' if loop.last else '; ' }}{% endfor %}"
    empty: '{{ device }} has no open alarm.'
tests:
  positive:
    - 5号机有没有告警
    - 冷却泵在报什么警
    - 列一下12号机的告警
  negative:
    - 屏蔽5号机告警10分钟
    - 定个明早的闹钟
