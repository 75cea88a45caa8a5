# Conversations of the last hours, which are still open.

- externalId: abiertas-01
  hoursAgo: 7
  channel: whatsapp
  contact: {name: Cristian Daza, phone: "+573990000148"}
  messages:
    - contact: hola q precio tiene medicina general
    - agent: ¡Hola! La consulta particular de medicina general vale $65.000. ¿Quieres que busque un cupo?
      latencyMs: 2540
      toolCalls:
        - name: search_knowledge
          arguments: {query: precio medicina general}
          result:
            passages:
              - title: Precios y pagos
                text: >-
                  Precio de la consulta particular (cuánto vale o cuesta): medicina general $65.000, pediatría
                  $110.000, ginecología $130.000, dermatología $140.000. En odontología, la valoración vale $45.000 y
                  la limpieza $120.000.

- externalId: abiertas-02
  hoursAgo: 4
  channel: whatsapp
  contact: {name: Ángela María Soto, phone: "+573990000149"}
  escalated: true
  messages:
    - contact: La doctora me atendió 50 minutos tarde y ni se disculpó
    - contact: quiero poner una queja
      afterSeconds: 12
    - agent: Siento mucho la espera y el trato. Ya pasé tu queja al equipo, que te responderá por este chat.
      latencyMs: 2220
      toolCalls:
        - name: escalate_to_team
          arguments: {reason: Queja por una espera de 50 minutos y por el trato.}
          result: {status: ok}

- externalId: abiertas-03
  hoursAgo: 2
  channel: whatsapp
  contact: {name: Miguel Ángel Fonseca, phone: "+573990000150"}
  messages:
    - contact: cita de odontologia en la norte porfa
    - agent: ¡Hola! Tengo el <day+2> a las 10:00 a. m. y el <day+3> a las 3:40 p. m. ¿Cuál prefieres?
      latencyMs: 3090
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: odontología, sede: Norte}
          result: {cupos: ['<day+2> 10:00 a. m.', '<day+3> 3:40 p. m.']}
    - contact: la de las 10
    - agent: Perfecto. ¿Me regalas tu número de documento?
      latencyMs: 870

- externalId: abiertas-04
  hoursAgo: 1
  channel: whatsapp
  contact: {name: Beatriz Olarte, phone: "+573990000151"}
  handedOff: true
  messages:
    - contact: Necesito la factura de mi consulta a nombre de la empresa, me comunica con alguien?
    - agent: Claro, te paso con recepción para que te ayuden con la factura.
      latencyMs: 1930
      toolCalls:
        - {name: go_to, arguments: {node: recepcion}, result: {status: ok}}
    - contact: Gracias, quedo atenta
