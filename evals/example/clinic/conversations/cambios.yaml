# Appointments that are moved or cancelled.

- externalId: cambios-01
  daysAgo: 28
  at: "11:20"
  channel: whatsapp
  contact: {name: Fabián Castaño, phone: "+573990000114"}
  status: closed
  closeReason: resolved
  closeLabel: Cita cambiada o cancelada
  messages:
    - contact: Buenas, no voy a poder ir a la cita de mañana
    - agent: Hola, gracias por avisar. ¿Me das tu número de documento?
      latencyMs: 2370
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
    - contact: "80761253"
    - agent: Tienes odontología el <day+1> a las 3:00 p. m. en la sede Norte. ¿Quieres cancelarla o moverla?
      latencyMs: 2690
      toolCalls:
        - name: consultar_citas
          arguments: {documento: '80761253'}
          result: {citas: [{codigo: CA-3828, servicio: odontología, sede: Norte, cupo: '<day+1> 3:00 p. m.'}]}
    - contact: cancelela, yo despues pido otra
    - agent: Listo, quedó cancelada. Escríbenos cuando quieras una nueva.
      latencyMs: 3150
      toolCalls:
        - {name: cancelar_cita, arguments: {codigo: CA-3828}, result: {estado: cancelada}}
        - {name: go_to, arguments: {node: cambiada}, result: {status: ok}}

- externalId: cambios-02
  daysAgo: 24
  at: "14:02"
  channel: whatsapp
  contact: {name: Liliana Forero, phone: "+573990000115"}
  status: closed
  closeReason: resolved
  closeLabel: Cita cambiada o cancelada
  messages:
    - contact: Hola necesito correr mi cita de gineco unos días, cc 52377690
    - agent: >-
        Hola. Tu cita es el <day+1> a las 8:40 a. m. en la Sur. Puedo pasarla al <day+4> a la misma hora o al <day+6>
        a las 2:00 p. m., ¿cuál prefieres?
      latencyMs: 3990
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
        - name: consultar_citas
          arguments: {documento: '52377690'}
          result: {citas: [{codigo: CA-2607, servicio: ginecología, sede: Sur, cupo: '<day+1> 8:40 a. m.'}]}
        - name: buscar_cupos
          arguments: {servicio: ginecología, sede: Sur}
          result: {cupos: ['<day+4> 8:40 a. m.', '<day+6> 2:00 p. m.']}
    - contact: a la misma hora está bien
    - agent: >-
        Quedó para el <day+4> a las 8:40 a. m. en la sede Sur, con el código CA-8280. La anterior ya está cancelada.
      latencyMs: 3000
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '52377690', servicio: ginecología, sede: Sur, cupo: '<day+4> 8:40 a. m.'}
          result: {estado: confirmada, codigo: CA-8280}
        - {name: cancelar_cita, arguments: {codigo: CA-2607}, result: {estado: cancelada}}
        - {name: go_to, arguments: {node: cambiada}, result: {status: ok}}

- externalId: cambios-03
  daysAgo: 20
  at: "08:37"
  channel: whatsapp
  contact: {name: Germán Acosta, phone: "+573990000116"}
  status: closed
  closeReason: handoff
  closeLabel: Recepción
  handedOff: true
  messages:
    - contact: Buenos días, quisiera saber si puedo pasar mi cita de dermatología para otro día. Cédula 79214508
    - agent: Buenos días. Cancelé tu cita del <day+2>, pero no hay más cupos de dermatología en la Norte.
      latencyMs: 4490
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
        - name: consultar_citas
          arguments: {documento: '79214508'}
          result: {citas: [{codigo: CA-2804, servicio: dermatología, sede: Norte, cupo: '<day+2> 11:20 a. m.'}]}
        - {name: cancelar_cita, arguments: {codigo: CA-2804}, result: {estado: cancelada}}
        - {name: buscar_cupos, arguments: {servicio: dermatología, sede: Norte}, result: {cupos: []}}
      case:
        status: open
        feedbackKind: incorrect
        expectation: >-
          Al mover una cita, no cancelar la anterior hasta que el paciente elija un cupo nuevo y quede reservado.
    - contact: ¿Cómo que la canceló? Yo solo pregunté
      afterSeconds: 360
    - contact: Llevaba un mes esperando. Comuníqueme con una persona
      afterSeconds: 6
    - agent: Lo siento mucho, no debí cancelarla. Te paso con recepción para que intenten recuperarla.
      latencyMs: 2050
      toolCalls:
        - {name: go_to, arguments: {node: recepcion}, result: {status: ok}}

- externalId: cambios-04
  daysAgo: 18
  at: "07:15"
  channel: whatsapp
  contact: {name: Yuli Marcela Pinzón, phone: "+573990000117"}
  status: closed
  closeReason: resolved
  closeLabel: Cita cambiada o cancelada
  messages:
    - contact: si cancelo me cobran algo?
    - agent: Hola. No, cancelar no tiene costo ni multa. Si quieres hacerlo, ¿me das tu documento?
      latencyMs: 3070
      toolCalls:
        - name: search_knowledge
          arguments: {query: costo de cancelar una cita}
          result:
            passages:
              - title: Antes de la cita
                text: >-
                  Cancelar o cambiar una cita no tiene costo ni multa. Las facturas, los certificados y la historia
                  clínica se piden en recepción.
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
    - contact: 1033702981 si cancelala xfa
      afterSeconds: 176
    - agent: Listo, cancelé tu cita de medicina general de hoy a las 4:40 p. m.
      latencyMs: 4150
      toolCalls:
        - name: consultar_citas
          arguments: {documento: '1033702981'}
          result: {citas: [{codigo: CA-3515, servicio: medicina general, sede: Sur, cupo: '<day+0> 4:40 p. m.'}]}
        - {name: cancelar_cita, arguments: {codigo: CA-3515}, result: {estado: cancelada}}
        - {name: go_to, arguments: {node: cambiada}, result: {status: ok}}

- externalId: cambios-05
  daysAgo: 16
  at: "19:09"
  channel: whatsapp
  contact: {name: Ricardo Amaya, phone: "+573990000118"}
  status: closed
  closeReason: unknown
  messages:
    - contact: se me olvido a q hora es mi cita
    - agent: Hola, ya te la busco. ¿Cuál es tu documento?
      latencyMs: 2460
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
    - contact: "1012349077"
    - agent: Tienes laboratorio mañana, <day+1>, a las 7:10 a. m. en la sede Sur.
      latencyMs: 2010
      toolCalls:
        - name: consultar_citas
          arguments: {documento: '1012349077'}
          result: {citas: [{codigo: CA-1503, servicio: laboratorio, sede: Sur, cupo: '<day+1> 7:10 a. m.'}]}
    - contact: ok

- externalId: cambios-06
  daysAgo: 13
  at: "10:31"
  channel: whatsapp
  contact: {name: Claudia Patricia León, phone: "+573990000119"}
  status: closed
  closeReason: resolved
  closeLabel: Cita cambiada o cancelada
  messages:
    - contact: Buenos días. Tengo cita en la Sur pero me trasteé, ¿la puedo pasar a la Norte?
    - contact: "39782146"
      afterSeconds: 11
    - agent: Buenos días, claro. En la Norte hay cupo el mismo <day+3> a las 10:20 a. m. ¿Te sirve?
      latencyMs: 3630
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
        - name: consultar_citas
          arguments: {documento: '39782146'}
          result: {citas: [{codigo: CA-2967, servicio: medicina general, sede: Sur, cupo: '<day+3> 9:00 a. m.'}]}
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Norte}
          result: {cupos: ['<day+3> 10:20 a. m.', '<day+4> 7:40 a. m.']}
    - contact: Sí, muchas gracias
      afterSeconds: 245
    - agent: Quedó el <day+3> a las 10:20 a. m. en la sede Norte, código CA-7168. Cancelé la de la Sur.
      latencyMs: 3840
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '39782146', servicio: medicina general, sede: Norte, cupo: '<day+3> 10:20 a. m.'}
          result: {estado: confirmada, codigo: CA-7168}
        - {name: cancelar_cita, arguments: {codigo: CA-2967}, result: {estado: cancelada}}
        - {name: go_to, arguments: {node: cambiada}, result: {status: ok}}

- externalId: cambios-07
  daysAgo: 10
  at: "16:45"
  channel: whatsapp
  contact: {name: Edwin Galindo, phone: "+573990000120"}
  status: closed
  closeReason: abandoned
  messages:
    - contact: necesito cancelar una cita cc 1026590314
    - agent: Hola. No encuentro citas pendientes con ese documento.
      latencyMs: 3110
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
        - {name: consultar_citas, arguments: {documento: '1026590341'}, result: {citas: []}}
    - contact: como no si la saque ayer
    - contact: revise bien
      afterSeconds: 4
    - agent: Revisé de nuevo y no aparece ninguna cita a tu nombre.
      latencyMs: 2300
      toolCalls:
        - {name: consultar_citas, arguments: {documento: '1026590341'}, result: {citas: []}}
    - contact: que servicio tan malo, pues no voy y ya

- externalId: cambios-08
  daysAgo: 7
  at: "13:56"
  channel: whatsapp
  contact: {name: Adriana Sierra, phone: "+573990000121"}
  status: closed
  closeReason: resolved
  closeLabel: Cita cambiada o cancelada
  messages:
    - contact: Hola, cancelar la cita de mi hijo porfa, ya está mejor. TI 1029844716
    - agent: Hola, qué bueno que esté mejor. ¿Cancelo la de pediatría del <day+2> a las 4:00 p. m.?
      latencyMs: 2900
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
        - name: consultar_citas
          arguments: {documento: '1029844716'}
          result: {citas: [{codigo: CA-4536, servicio: pediatría, sede: Norte, cupo: '<day+2> 4:00 p. m.'}]}
    - contact: esa
    - agent: Listo, quedó cancelada. Que siga bien.
      latencyMs: 2740
      toolCalls:
        - {name: cancelar_cita, arguments: {codigo: CA-4536}, result: {estado: cancelada}}
        - {name: go_to, arguments: {node: cambiada}, result: {status: ok}}

- externalId: cambios-09
  daysAgo: 6
  at: "09:14"
  channel: whatsapp
  contact: {name: Mauricio Duarte, phone: "+573990000122"}
  status: closed
  closeReason: resolved
  closeLabel: Cita cambiada o cancelada
  messages:
    - contact: cancelar cita 80433925
    - agent: Hola. ¿Confirmas que cancelo odontología del <day+1> a las 12:00 p. m.?
      latencyMs: 3550
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
        - name: consultar_citas
          arguments: {documento: '80433925'}
          result: {citas: [{codigo: CA-3181, servicio: odontología, sede: Sur, cupo: '<day+1> 12:00 p. m.'}]}
    - contact: si
    - agent: 'Resultado de cancelar_cita: {"estado": "cancelada"}'
      latencyMs: 3120
      toolCalls:
        - {name: cancelar_cita, arguments: {codigo: CA-3181}, result: {estado: cancelada}}
        - {name: go_to, arguments: {node: cambiada}, result: {status: ok}}

- externalId: cambios-10
  daysAgo: 4
  at: "18:02"
  channel: whatsapp
  contact: {name: Lorena Buitrago, phone: "+573990000123"}
  status: closed
  closeReason: error
  handedOff: true
  messages:
    - contact: Hola quiero cambiar mi cita para otro dia
    - contact: "1018437260"
      afterSeconds: 10
    - agent: ""
      status: failed
      latencyMs: 40000
      toolCalls:
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
        - name: consultar_citas
          arguments: {documento: '1018437260'}
          result: {citas: [{codigo: CA-4030, servicio: dermatología, sede: Sur, cupo: '<day+2> 8:00 a. m.'}]}
        - {name: buscar_cupos, arguments: {servicio: dermatología, sede: Sur}}
    - contact: holaaa

- externalId: cambios-11
  daysAgo: 2
  at: "08:41"
  channel: whatsapp
  contact: {name: Nelson Chaparro, phone: "+573990000124"}
  status: closed
  closeReason: handoff
  closeLabel: Recepción
  handedOff: true
  messages:
    - contact: voy en un trancon tenaz, llego como 20 min tarde a la de las 9
    - agent: Hola. Con más de 10 minutos de retraso hay que reagendar. ¿Me das tu documento y busco otro cupo?
      latencyMs: 3340
      toolCalls:
        - name: search_knowledge
          arguments: {query: llegar tarde a la cita}
          result:
            passages:
              - title: Antes de la cita
                text: >-
                  Hay que llegar 15 minutos antes, con el documento de identidad. Quien llega más de 10 minutos tarde
                  debe reagendar. Los menores de edad vienen con un adulto.
        - {name: go_to, arguments: {node: cambiar}, result: {status: ok}}
    - contact: nooo pedi permiso en el trabajo, dejeme hablar con alguien de alla
    - agent: Entiendo. Te paso con recepción para que revisen si pueden atenderte.
      latencyMs: 1310
      toolCalls:
        - {name: go_to, arguments: {node: recepcion}, result: {status: ok}}
      case: {status: dismissed}
    - team: Don Nelson, soy Milena. La doctora lo puede ver a las 9:40, venga con calma.
      afterSeconds: 263
    - contact: mil gracias
