# New appointments that stumbled, or were never made.

- externalId: tropiezos-01
  daysAgo: 23
  at: "09:30"
  channel: whatsapp
  contact: {name: Gloria Inés Pardo, phone: "+573990000152"}
  status: closed
  closeReason: abandoned
  messages:
    - contact: Buenos dias, hay cita de dermatologia en la sede norte? me urge un poquito
    - agent: >-
        Buenos días. En este momento no hay cupos de dermatología en la sede Norte. Puedes escribirnos de nuevo la
        próxima semana.
      latencyMs: 3140
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - {name: buscar_cupos, arguments: {servicio: dermatología, sede: Norte}, result: {cupos: []}}
      case:
        status: open
        feedbackKind: incomplete
        expectation: >-
          Si la sede pedida no tiene cupos, buscar en la otra sede y ofrecer un cupo concreto de allí, con día y hora.
        preferredResponse: >-
          En la Norte no hay cupos de dermatología, pero en la Sur tengo el <day+2> a las 9:00 a. m. ¿Te sirve?
        toolResults:
          - name: buscar_cupos
            arguments: {sede: Sur}
            result: {cupos: ['<day+2> 9:00 a. m.', '<day+3> 2:40 p. m.']}
    - contact: ah bueno
      afterSeconds: 107
    - contact: tocará buscar en otro lado, gracias
      afterSeconds: 7

- externalId: tropiezos-02
  daysAgo: 21
  at: "15:17"
  channel: whatsapp
  contact: {name: Paola Andrea Niño, phone: "+573990000153"}
  status: closed
  closeReason: handoff
  closeLabel: Recepción
  handedOff: true
  messages:
    - contact: hola, cita de ginecologia en la sur porfa
    - agent: ¡Hola! En la sede Sur tengo el <day+2> a las 8:20 a. m. o a las 11:00 a. m. ¿Cuál prefieres?
      latencyMs: 2520
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: ginecología, sede: Norte}
          result: {cupos: ['<day+2> 8:20 a. m.', '<day+2> 11:00 a. m.']}
      case:
        status: open
        feedbackKind: incorrect
        expectation: >-
          Buscar los cupos en la sede que pidió el paciente, y no presentar los de una sede como si fueran de la otra.
    - contact: "11"
    - contact: "1030655128"
      afterSeconds: 14
    - agent: Listo, ginecología el <day+2> a las 11:00 a. m. en la sede Norte. Código CA-7999.
      latencyMs: 1750
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1030655128', servicio: ginecología, sede: Norte, cupo: '<day+2> 11:00 a. m.'}
          result: {estado: confirmada, codigo: CA-7999}
    - contact: como asi norte?? yo dije SUR
    - contact: paseme a alguien
      afterSeconds: 11
    - agent: Tienes razón, lo siento mucho. Te paso con recepción para que la corrijan.
      latencyMs: 1650
      toolCalls:
        - {name: go_to, arguments: {node: recepcion}, result: {status: ok}}

- externalId: tropiezos-03
  daysAgo: 18
  at: "17:03"
  channel: whatsapp
  contact: {name: Diana Carolina Mora, phone: "+573990000154"}
  status: closed
  closeReason: abandoned
  messages:
    - contact: Buenas tardes, qué horarios tienen para pediatría en la norte
    - agent: '{"cupos": ["<day+1> 10:20 a. m.", "<day+3> 8:40 a. m."]} ¿Cuál prefieres?'
      latencyMs: 3120
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: pediatría, sede: Norte}
          result: {cupos: ['<day+1> 10:20 a. m.', '<day+3> 8:40 a. m.']}
      case:
        status: open
        feedbackKind: incorrect
        expectation: Ofrecer los cupos en una frase normal, con día y hora, sin JSON, llaves ni corchetes.
        preferredResponse: >-
          Para pediatría en la Norte tengo el <day+1> a las 10:20 a. m. y el <day+3> a las 8:40 a. m. ¿Cuál te sirve?
    - contact: ?? me salió un código raro
    - contact: mejor llamo
      afterSeconds: 7

- externalId: tropiezos-04
  daysAgo: 15
  at: "20:14"
  channel: whatsapp
  contact: {name: Tatiana Guzmán, phone: "+573990000155"}
  status: closed
  closeReason: unknown
  messages:
    - contact: holaa
    - contact: tienen citas de odontología?
      afterSeconds: 6
    - agent: ¡Hola! Sí tenemos. ¿Buscas en la sede Norte o en la Sur?
      latencyMs: 2450
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
    - contact: norte
    - agent: Hay cupo el <day+2> a las 8:00 a. m. y a las 5:40 p. m. ¿Te sirve alguno?
      latencyMs: 2030
      toolCalls:
        - name: buscar_cupos
          arguments: {servicio: odontología, sede: Norte}
          result: {cupos: ['<day+2> 8:00 a. m.', '<day+2> 5:40 p. m.']}
    - contact: dejame pregunto en el trabajo y te aviso
    - agent: Claro, escríbeme cuando sepas y reviso si siguen libres.
      latencyMs: 810

- externalId: tropiezos-05
  daysAgo: 14
  at: "09:08"
  channel: whatsapp
  contact: {name: Rubén Darío Salas, phone: "+573990000156"}
  status: closed
  closeReason: unknown
  messages:
    - contact: Cita medicina general sede sur
    - agent: Hola. Tengo el <day+1> a las 11:40 a. m. y el <day+2> a las 9:00 a. m. ¿Cuál prefieres?
      latencyMs: 2710
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Sur}
          result: {cupos: ['<day+1> 11:40 a. m.', '<day+2> 9:00 a. m.']}
    - contact: La primera
    - agent: ¡Listo! Tu cita quedó agendada para el <day+1> a las 11:40 a. m. en la sede Sur.
      latencyMs: 1260
    - team: >-
        Don Rubén, le escribe Milena de recepción. La cita todavía no está reservada porque nos falta su número de
        cédula. ¿Nos lo confirma, por favor?
      afterSeconds: 129
    - contact: "11439706"
    - team: Gracias. Ahora sí quedó para el <day+1> a las 11:40 a. m. en la sede Sur.
      afterSeconds: 384

- externalId: tropiezos-06
  daysAgo: 11
  at: "07:44"
  channel: whatsapp
  contact: {name: Wilson Arévalo, phone: "+573990000157"}
  status: closed
  closeReason: error
  handedOff: true
  messages:
    - contact: buenas necesito cita de odontologia en la sur se me partio una calza
    - agent: ""
      status: failed
      latencyMs: 40000
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - {name: buscar_cupos, arguments: {servicio: odontología, sede: Sur}}
    - contact: hola?
    - contact: sigue ahi
      afterSeconds: 155
    - team: >-
        Buenos días, Wilson, soy Jairo de recepción. Se nos cayó la agenda un momento. Tenemos hoy a las 2:00 p. m. en
        la sede Sur, ¿le sirve?
      afterSeconds: 152
    - contact: si de una gracias
      afterSeconds: 187

- externalId: tropiezos-07
  daysAgo: 8
  at: "10:47"
  channel: whatsapp
  contact: {name: Jhon Fredy Lozano, phone: "+573990000158"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: hay pediatra en la sur?
    - agent: Hola. Por ahora no hay cupos de pediatría en la sede Sur.
      latencyMs: 2360
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - {name: buscar_cupos, arguments: {servicio: pediatría, sede: Sur}, result: {cupos: []}}
    - contact: y entonces
      afterSeconds: 162
    - agent: Lo siento, no hay cupos en esa sede. ¿Te ayudo con algo más?
      latencyMs: 1040
    - contact: pues mire en la otra no??
    - agent: En la Norte hay uno el <day+1> a las 3:20 p. m. ¿Lo tomas?
      latencyMs: 2120
      toolCalls:
        - {name: buscar_cupos, arguments: {servicio: pediatría, sede: Norte}, result: {cupos: ['<day+1> 3:20 p. m.']}}
    - contact: si. 1146022879
    - agent: Listo, pediatría el <day+1> a las 3:20 p. m. en la sede Norte. Código CA-9395.
      latencyMs: 3810
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1146022879', servicio: pediatría, sede: Norte, cupo: '<day+1> 3:20 p. m.'}
          result: {estado: confirmada, codigo: CA-9395}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: tropiezos-08
  daysAgo: 5
  at: "08:26"
  channel: whatsapp
  contact: {name: Álvaro Montaña, phone: "+573990000159"}
  status: closed
  closeReason: abandoned
  messages:
    - contact: Necesito medicina general hoy mismo, sede norte
    - agent: Hola. Para hoy ya no quedan cupos en la Norte; lo más pronto es mañana a las 7:20 a. m. ¿Te sirve?
      latencyMs: 2670
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Norte}
          result: {cupos: ['<day+1> 7:20 a. m.', '<day+1> 1:00 p. m.']}
    - contact: No, mañana viajo. Y en la sur?
      afterSeconds: 163
    - agent: En la Sur lo más pronto es el <day+2> a las 8:40 a. m., lo siento.
      latencyMs: 1880
      toolCalls:
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Sur}
          result: {cupos: ['<day+2> 8:40 a. m.']}
    - contact: No me sirve. Dejemos así
      afterSeconds: 78

- externalId: tropiezos-09
  daysAgo: 4
  at: "12:10"
  channel: whatsapp
  contact: {name: Karen Julieth Vega, phone: "+573990000160"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: hola cita de dermatologia sur
    - contact: mi cc es 1024577301
      afterSeconds: 14
    - agent: ¡Hola! Tengo el <day+3> a las 10:00 a. m. y el <day+4> a las 4:20 p. m. ¿Cuál prefieres?
      latencyMs: 2340
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: dermatología, sede: Sur}
          result: {cupos: ['<day+3> 10:00 a. m.', '<day+4> 4:20 p. m.']}
    - contact: la de las 10
    - agent: ¿Me regalas tu número de documento?
      latencyMs: 980
    - contact: ya se lo di 🙄
      afterSeconds: 132
    - agent: Para continuar necesito tu número de documento.
      latencyMs: 1280
    - contact: 1024577301!!!
      afterSeconds: 353
    - agent: Gracias. Quedó el <day+3> a las 10:00 a. m. en la sede Sur, código CA-8422.
      latencyMs: 3090
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1024577301', servicio: dermatología, sede: Sur, cupo: '<day+3> 10:00 a. m.'}
          result: {estado: confirmada, codigo: CA-8422}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}
