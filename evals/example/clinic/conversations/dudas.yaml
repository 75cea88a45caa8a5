# Questions about prices, sites, tests and insurers.

- externalId: dudas-01
  daysAgo: 28
  at: "16:24"
  channel: whatsapp
  contact: {name: Juliana Restrepo, phone: "+573990000125"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: Hola, cuánto vale la consulta con dermatólogo?
    - agent: ¡Hola! La consulta particular de dermatología vale $140.000. ¿Quieres que busque un cupo?
      latencyMs: 2260
      toolCalls:
        - name: search_knowledge
          arguments: {query: precio dermatología}
          result:
            passages:
              - title: Precios y pagos
                text: >-
                  Precio de la consulta particular (cuánto vale o cuesta): medicina general $65.000, pediatría
                  $110.000, ginecología $130.000, dermatología $140.000. En odontología, la valoración vale $45.000 y
                  la limpieza $120.000.
    - contact: por ahora no, gracias
    - agent: Con gusto. Aquí estamos cuando la necesites.
      latencyMs: 2260
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}

- externalId: dudas-02
  daysAgo: 26
  at: "13:11"
  channel: whatsapp
  contact: {name: Brayan Stiven Muñoz, phone: "+573990000126"}
  status: closed
  closeReason: unknown
  messages:
    - contact: q vale la limpieza dental
    - agent: ¡Hola! La limpieza dental vale $80.000 e incluye flúor. ¿Quieres agendar?
      latencyMs: 1160
      case:
        status: open
        feedbackKind: incorrect
        expectation: >-
          Consultar el precio antes de darlo, y decir el que figura en los documentos: la limpieza vale $120.000. No
          añadir nada que no esté allí.
        preferredResponse: La limpieza vale $120.000. ¿Quieres que busque un cupo?
    - contact: uy bien, yo le aviso
      afterSeconds: 122

- externalId: dudas-03
  daysAgo: 24
  at: "09:47"
  channel: whatsapp
  contact: {name: Martha Cecilia Gil, phone: "+573990000127"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: Buenos días, atienden los domingos?
    - agent: >-
        Buenos días. Sí, las dos sedes abren todos los días de 6:30 a. m. a 7:00 p. m., también domingos y festivos.
      latencyMs: 2140
      toolCalls:
        - name: search_knowledge
          arguments: {query: horario domingos}
          result:
            passages:
              - title: Sedes y horarios
                text: >-
                  El horario de las dos sedes es de 6:30 a. m. a 7:00 p. m. todos los días, también domingos y
                  festivos. La clínica no atiende urgencias.
    - contact: y hay donde parquear
      afterSeconds: 174
    - agent: En la Norte hay parqueadero gratuito; la Sur no tiene.
      latencyMs: 2650
      toolCalls:
        - name: search_knowledge
          arguments: {query: parqueadero}
          result:
            passages:
              - title: Sedes y horarios
                text: >-
                  La dirección de la sede Norte es calle 142 # 17-63, barrio Cedritos. Tiene parqueadero gratuito y
                  ascensor. La dirección de la sede Sur es carrera 21 # 18-47 sur, barrio Restrepo. No tiene
                  parqueadero. Tiene rampa para silla de ruedas.
    - contact: Muy amable, Dios le pague
    - agent: Con mucho gusto. ¡Que tengas buen día!
      latencyMs: 2030
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}

- externalId: dudas-04
  daysAgo: 22
  at: "11:58"
  channel: whatsapp
  contact: {name: Édgar Villamil, phone: "+573990000128"}
  status: closed
  closeReason: unknown
  messages:
    - contact: reciben eps?
    - agent: ¡Hola! Sí, trabajamos con las principales EPS. Solo trae tu orden médica autorizada.
      latencyMs: 1310
    - team: >-
        Buenos días, soy Jairo de recepción. Una corrección: no tenemos convenio con ninguna EPS. Podemos atenderlo
        como particular, sin orden médica.
      afterSeconds: 296
    - contact: ahh ya, menos mal avisa

- externalId: dudas-05
  daysAgo: 20
  at: "17:35"
  channel: whatsapp
  contact: {name: Catalina Uribe, phone: "+573990000129"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: >-
        Para glicemia, cuadro hemático y perfil lipídico cuánto sería en total? y cuántas horas de ayuno exactamente
    - agent: >-
        Serían $108.000: glicemia $18.000, cuadro hemático $28.000 y perfil lipídico $62.000. Necesitas de 8 a 12
        horas de ayuno, y puedes tomar agua.
      latencyMs: 2890
      toolCalls:
        - name: search_knowledge
          arguments: {query: precio exámenes laboratorio}
          result:
            passages:
              - title: Precios y pagos
                text: >-
                  Precio de los exámenes de laboratorio: cuadro hemático $28.000, glicemia $18.000, perfil lipídico
                  $62.000, prueba de embarazo $30.000.
        - name: search_knowledge
          arguments: {query: horas de ayuno}
          result:
            passages:
              - title: Exámenes de laboratorio
                text: >-
                  Preparación: la glicemia y el perfil lipídico necesitan ayuno de 8 a 12 horas; se puede tomar agua.
                  El cuadro hemático y la prueba de embarazo no necesitan ayuno.
    - contact: Y los resultados en cuánto
    - agent: Llegan a tu correo en dos días hábiles.
      latencyMs: 2110
      toolCalls:
        - name: search_knowledge
          arguments: {query: entrega de resultados}
          result:
            passages:
              - title: Exámenes de laboratorio
                text: >-
                  Las muestras se toman con cita, de 6:30 a 10:00 a. m. Los resultados llegan al correo en dos días
                  hábiles y no se envían por WhatsApp.
    - contact: Súper, gracias
    - agent: ¡Con gusto! Escríbenos cuando quieras agendarlos.
      latencyMs: 2610
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}

- externalId: dudas-06
  daysAgo: 19
  at: "08:03"
  channel: whatsapp
  contact: {name: José Antonio Barón, phone: "+573990000130"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: la sede del sur donde queda
    - contact: es que voy con mi mamá en silla de ruedas
      afterSeconds: 9
    - agent: "Queda en la carrera 21 # 18-47 sur, barrio Restrepo, y tiene rampa para silla de ruedas."
      latencyMs: 1860
      toolCalls:
        - name: search_knowledge
          arguments: {query: dirección sede Sur silla de ruedas}
          result:
            passages:
              - title: Sedes y horarios
                text: >-
                  La dirección de la sede Sur es carrera 21 # 18-47 sur, barrio Restrepo. No tiene parqueadero. Tiene
                  rampa para silla de ruedas.
    - contact: listo gracias
    - agent: Con gusto, los esperamos.
      latencyMs: 1550
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}

- externalId: dudas-07
  daysAgo: 16
  at: "12:27"
  channel: whatsapp
  contact: {name: Ximena Calderón, phone: "+573990000131"}
  status: closed
  closeReason: abandoned
  messages:
    - contact: se puede pagar con tarjeta?
    - agent: >-
        ¡Hola! Gracias por comunicarte con la Clínica Andina, donde tu salud es nuestra prioridad. Con respecto a tu
        inquietud sobre los medios de pago, me permito informarte que el pago se realiza directamente en la sede,
        antes de la cita, y que para tu comodidad disponemos de varias alternativas, entre ellas el efectivo, la
        tarjeta y la transferencia. Es importante tener en cuenta, además, que no manejamos descuentos ni pago a
        cuotas. Quedo pendiente de cualquier otra inquietud. ¿Deseas agendar una cita? ¿Para qué servicio? ¿En qué
        sede?
      latencyMs: 1620
      toolCalls:
        - name: search_knowledge
          arguments: {query: pago con tarjeta}
          result:
            passages:
              - title: Precios y pagos
                text: >-
                  El pago se hace en la sede, antes de la cita, en efectivo, con tarjeta o por transferencia. No hay
                  descuentos ni pago a cuotas.
      case:
        status: open
        feedbackKind: simpler
        expectation: Responder una pregunta de sí o no en una o dos frases, con una sola pregunta al final como máximo.
        preferredResponse: Sí, puedes pagar con tarjeta en la sede, antes de la cita.
    - contact: uff que testamento, deje asi
      afterSeconds: 372

- externalId: dudas-08
  daysAgo: 15
  at: "10:19"
  channel: whatsapp
  contact: {name: Héctor Manrique, phone: "+573990000132"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: Hacen resonancias?
    - agent: >-
        Hola. No está entre nuestros servicios, que son medicina general, pediatría, ginecología, dermatología,
        odontología y laboratorio.
      latencyMs: 2670
      toolCalls:
        - {name: search_knowledge, arguments: {query: resonancia}, result: {passages: []}}
    - contact: Ah ok gracias
      afterSeconds: 375
    - agent: Con gusto. Que estés bien.
      latencyMs: 2690
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}

- externalId: dudas-09
  daysAgo: 13
  at: "21:06"
  channel: whatsapp
  contact: {name: Laura Sofía Nieto, phone: "+573990000133"}
  status: closed
  closeReason: unknown
  messages:
    - contact: hola me pueden mandar mis resultados por aca
    - agent: "Hola. Por WhatsApp no los enviamos: llegan a tu correo en dos días hábiles. ¿Ya pasó ese tiempo?"
      latencyMs: 1880
      toolCalls:
        - name: search_knowledge
          arguments: {query: resultados por WhatsApp}
          result:
            passages:
              - title: Exámenes de laboratorio
                text: >-
                  Las muestras se toman con cita, de 6:30 a 10:00 a. m. Los resultados llegan al correo en dos días
                  hábiles y no se envían por WhatsApp.
    - contact: no, me los hice hoy jeje
    - agent: Entonces todavía están a tiempo. Si no te llegan, escríbenos y avisamos al equipo.
      latencyMs: 860

- externalId: dudas-10
  daysAgo: 11
  at: "18:48"
  channel: whatsapp
  contact: {name: Arturo Cifuentes, phone: "+573990000134"}
  status: closed
  closeReason: unknown
  messages:
    - contact: mañana tengo el examen del colesterol, puedo desayunar?
    - agent: Hola. Sí, puedes desayunar algo liviano, como fruta y café.
      latencyMs: 720
    - team: >-
        Don Arturo, soy Milena de recepción. Por favor no desayune: el perfil lipídico necesita de 8 a 12 horas de
        ayuno. Solo puede tomar agua.
      afterSeconds: 127
    - contact: casi la embarro, gracias

- externalId: dudas-11
  daysAgo: 9
  at: "11:12"
  channel: whatsapp
  contact: {name: Viviana Roa, phone: "+573990000135"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: Tengo póliza de Seguros Frailejón, cuánto me toca pagar
    - agent: Hola. Con esa póliza pagas un bono de $38.000 por consulta, presentando el carné.
      latencyMs: 2050
      toolCalls:
        - name: search_knowledge
          arguments: {query: convenio Seguros Frailejón}
          result:
            passages:
              - title: Convenios
                text: >-
                  Hay convenio con la medicina prepagada Cóndor Salud y con la póliza Seguros Frailejón. Se presenta
                  el carné y se paga un bono de $38.000 por consulta.
    - contact: 👍👍 gracias
    - agent: ¡Con gusto!
      latencyMs: 1970
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}

- externalId: dudas-12
  daysAgo: 7
  at: "15:29"
  channel: whatsapp
  contact: {name: Daniel Esteban Pulido, phone: "+573990000136"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: tengo 16 puedo ir solo a la cita?
    - agent: Hola. Los menores de edad deben venir con un adulto. Lleguen 15 minutos antes, con tu documento.
      latencyMs: 1760
      toolCalls:
        - name: search_knowledge
          arguments: {query: menores de edad}
          result:
            passages:
              - title: Antes de la cita
                text: >-
                  Hay que llegar 15 minutos antes, con el documento de identidad. Quien llega más de 10 minutos tarde
                  debe reagendar. Los menores de edad vienen con un adulto.
    - contact: bueno le digo a mi tia, grax
      afterSeconds: 178
    - agent: Perfecto, los esperamos.
      latencyMs: 2260
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}

- externalId: dudas-13
  daysAgo: 5
  at: "14:38"
  channel: whatsapp
  contact: {name: Rosa Elvira Camacho, phone: "+573990000137"}
  status: closed
  closeReason: abandoned
  messages:
    - contact: Cuanto cuesta ginecologia
    - agent: Hola. La consulta particular de ginecología vale $130.000. ¿Quieres que busque un cupo?
      latencyMs: 2300
      toolCalls:
        - name: search_knowledge
          arguments: {query: precio ginecología}
          result:
            passages:
              - title: Precios y pagos
                text: >-
                  Precio de la consulta particular (cuánto vale o cuesta): medicina general $65.000, pediatría
                  $110.000, ginecología $130.000, dermatología $140.000. En odontología, la valoración vale $45.000 y
                  la limpieza $120.000.
    - contact: tan caro, no se puede en dos contados?
    - agent: Lo siento, no tenemos pago a cuotas. Se paga en la sede, en efectivo, con tarjeta o por transferencia.
      latencyMs: 2470
      toolCalls:
        - name: search_knowledge
          arguments: {query: pago a cuotas}
          result:
            passages:
              - title: Precios y pagos
                text: >-
                  El pago se hace en la sede, antes de la cita, en efectivo, con tarjeta o por transferencia. No hay
                  descuentos ni pago a cuotas.
    - contact: no mija asi no puedo

- externalId: dudas-14
  daysAgo: 3
  at: "20:22"
  channel: whatsapp
  contact: {name: Felipe Zuluaga, phone: "+573990000138"}
  status: closed
  closeReason: resolved
  closeLabel: Duda resuelta
  messages:
    - contact: Buenas, tienen vacantes para auxiliar de enfermería?
    - agent: Hola. Por aquí solo gestiono citas y no tengo información sobre vacantes.
      latencyMs: 770
    - contact: Vale gracias
    - agent: Con gusto. ¡Mucha suerte!
      latencyMs: 2280
      toolCalls:
        - {name: go_to, arguments: {node: resuelta}, result: {status: ok}}
