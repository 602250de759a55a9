# Model-written and model-labelled. The keys are explained in zh.yaml.
skill:
  id: request_repair
  card: {name: Request a repair, description: Ask maintenance to repair a machine}
  inputs:
    - name: device
      type: VALUE_TYPE_STRING
      rules:
        choices:
          - {value: P-01, aliases: [coolant pump 1]}
          - {value: K-04, aliases: [laser cutter 4]}
    - name: urgency
      type: VALUE_TYPE_STRING
      rules:
        choices:
          - {value: URGENT}
          - {value: ROUTINE}
    - name: fault
      type: VALUE_TYPE_STRING
      rules: {label: {en: what is broken}}

sentences:
  Would you kindly log a repair: {}
  Repair the pump, bearing is noisy: {device: [P-01], fault: [bearing is noisy, noisy]}
  This is Sam on nights, I need a repair: {}
  Repair the cutter, drop everything: {device: [K-04], urgency: [URGENT]}
  Belt snapped, no hurry with the repair: {urgency: [ROUTINE], fault: [Belt snapped, snapped]}
  I need a repair, but not for the pump: {}
  Screen went blank, send someone to repair it: {fault: [Screen went blank, went blank]}
  Book a repair for the cutter: {device: [K-04]}

requests:
  - The pump is leaking, log a repair
  - What is the cutter's power right now?
  - Fan down to low, please
  - Send today's report to Sam
remarks:
  - Whoever logged the pump repair has gone home
  - Changing the cutter's power is a pain
  - Turning the fan down hardly saves anything
  - Sending the report used to be Sam's job
